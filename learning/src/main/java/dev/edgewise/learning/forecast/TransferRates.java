package dev.edgewise.learning.forecast;

import java.util.Collections;
import java.util.List;

/**
 * How long a byte takes over one link, for each size class of transfer. A small transfer is mostly
 * latency, so it says little about a large one.
 */
public record TransferRates(List<Outlook> bySizeClass) {
  static final int CLASSES = 4;

  /** Anything smaller takes about as long as this. Each class is four times as wide as the last. */
  private static final long LEAST_BYTES = 4 << 10;

  public static TransferRates assumed(double timePerByte) {
    return new TransferRates(Collections.nCopies(CLASSES, Outlook.assumed(timePerByte)));
  }

  /** Returns the time for so many bytes, sent as transfers of at most one piece each. */
  public Outlook timeFor(long bytes, long pieceBytes) {
    long wholePieces = bytes / pieceBytes;
    Outlook rest = timeFor(bytes % pieceBytes);
    return wholePieces == 0 ? rest : timeFor(pieceBytes).times((double) wholePieces).plus(rest);
  }

  /** Returns the time per byte of the largest transfers. */
  public double bulk() {
    return bySizeClass.get(CLASSES - 1).mean();
  }

  static int classOf(long bytes) {
    int sizeClass = 0;
    while (sizeClass < CLASSES - 1 && bytes >= (LEAST_BYTES << (2 * (sizeClass + 1)))) {
      sizeClass++;
    }
    return sizeClass;
  }

  static double countedBytes(long bytes) {
    return (double) Math.max(bytes, LEAST_BYTES);
  }

  private Outlook timeFor(long bytes) {
    return bytes == 0
        ? Outlook.assumed(0)
        : bySizeClass.get(classOf(bytes)).times(countedBytes(bytes));
  }
}
