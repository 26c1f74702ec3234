package dev.edgewise.node.server.colocation;

import dev.edgewise.learning.colocation.Usage;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import oshi.SystemInfo;
import oshi.hardware.CentralProcessor;
import oshi.hardware.HWDiskStore;
import oshi.hardware.HardwareAbstractionLayer;
import oshi.hardware.NetworkIF;

/** Reads the machine's counters. It blocks, and belongs to one thread at a time. */
final class UsageMeter {
  /**
   * Usage is a rate over the highest seen. This floor keeps a nearly idle device from looking busy.
   */
  private static final double LEAST_PEAK_BYTES_PER_SECOND = 10e6;

  private final CentralProcessor processor;
  private final List<HWDiskStore> disks;
  private final List<NetworkIF> networks;
  private final double[] peaks = new double[4];
  private long[] ticks;
  private long[] bytes;
  private long readAtNanos = System.nanoTime();

  UsageMeter() {
    HardwareAbstractionLayer hardware = new SystemInfo().getHardware();
    processor = hardware.getProcessor();
    disks = hardware.getDiskStores();
    networks = hardware.getNetworkIFs();
    Arrays.fill(peaks, LEAST_PEAK_BYTES_PER_SECOND);
    ticks = processor.getSystemCpuLoadTicks();
    bytes = counters();
  }

  /** Returns the means since the last call; empty if a counter stood still or ran backwards. */
  Optional<Usage> read() {
    long[] ticksBefore = ticks;
    long[] bytesBefore = bytes;
    double seconds = (System.nanoTime() - readAtNanos) / 1e9;
    readAtNanos = System.nanoTime();
    ticks = processor.getSystemCpuLoadTicks();
    bytes = counters();
    double all = (double) (LongStream.of(ticks).sum() - LongStream.of(ticksBefore).sum());
    ToDoubleFunction<CentralProcessor.TickType> share =
        type -> (double) (ticks[type.getIndex()] - ticksBefore[type.getIndex()]) / all;
    double[] rates = new double[peaks.length];
    for (int counter = 0; counter < rates.length; counter++) {
      double rate = (double) (bytes[counter] - bytesBefore[counter]) / seconds;
      peaks[counter] = Math.max(peaks[counter], rate);
      rates[counter] = rate / peaks[counter];
    }
    double ioWait = share.applyAsDouble(CentralProcessor.TickType.IOWAIT);
    try {
      return Optional.of(
          new Usage(
              Math.max(0, 1 - share.applyAsDouble(CentralProcessor.TickType.IDLE) - ioWait),
              ioWait,
              rates[0],
              rates[1],
              rates[2],
              rates[3]));
    } catch (IllegalArgumentException outOfRange) {
      return Optional.empty();
    }
  }

  private long[] counters() {
    disks.forEach(HWDiskStore::updateAttributes);
    networks.forEach(NetworkIF::updateAttributes);
    return new long[] {
      disks.stream().mapToLong(HWDiskStore::getReadBytes).sum(),
      disks.stream().mapToLong(HWDiskStore::getWriteBytes).sum(),
      networks.stream().mapToLong(NetworkIF::getBytesRecv).sum(),
      networks.stream().mapToLong(NetworkIF::getBytesSent).sum()
    };
  }
}
