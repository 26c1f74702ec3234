package dev.edgewise.learning.forecast;

import java.util.List;
import java.util.stream.Stream;

/** Learns a link's {@link TransferRates} from its real transfers. */
public final class TransferLog {
  private final double assumedPerByte;
  private final List<Gauge> bySizeClass;

  /** The period is that of a {@link Gauge}. */
  public TransferLog(double assumedPerByte, long period) {
    this.assumedPerByte = assumedPerByte;
    this.bySizeClass =
        Stream.generate(() -> new Gauge(period)).limit(TransferRates.CLASSES).toList();
  }

  public void observe(long now, long bytes, double time) {
    if (bytes > 0) {
      bySizeClass
          .get(TransferRates.classOf(bytes))
          .observe(now, time / TransferRates.countedBytes(bytes));
    }
  }

  /** A class with no transfer yet takes the rate of the next larger, and the largest is assumed. */
  public TransferRates rates(long now) {
    Outlook[] rates = new Outlook[TransferRates.CLASSES];
    Outlook larger = Outlook.assumed(assumedPerByte);
    for (int sizeClass = rates.length - 1; sizeClass >= 0; sizeClass--) {
      larger = bySizeClass.get(sizeClass).read(now).orElse(larger);
      rates[sizeClass] = larger;
    }
    return new TransferRates(List.of(rates));
  }
}
