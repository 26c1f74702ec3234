package dev.edgewise.learning.colocation;

import java.util.stream.DoubleStream;

/** What a node uses, each as a share of its most, from 0 to 1. Anything else is refused. */
public record Usage(
    double cpu, double ioWait, double read, double written, double received, double sent) {
  private static final double IDLE = 0.05;

  public Usage {
    if (!DoubleStream.of(cpu, ioWait, read, written, received, sent)
        .allMatch(share -> share >= 0 && share <= 1)) {
      throw new IllegalArgumentException("each share of a reading must be from 0 to 1");
    }
  }

  /**
   * Rewards a busy processor, and disk and network traffic that the processor does not wait for.
   */
  double goodness() {
    return StrictMath.exp(
        1
            + cpu
            + (StrictMath.tanh(read + written) + StrictMath.tanh(received + sent))
                * StrictMath.exp(-5 * ioWait));
  }

  /** Such a node says nothing about its jobs. */
  boolean idle() {
    return cpu <= IDLE && ioWait <= IDLE;
  }
}
