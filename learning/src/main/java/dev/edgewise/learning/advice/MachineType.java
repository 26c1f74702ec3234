package dev.edgewise.learning.advice;

import java.util.stream.DoubleStream;

/**
 * A kind of machine that can be rented.
 *
 * @param provider any text; types that share it are taken to be alike
 * @param family the same, for types that differ only in size
 */
public record MachineType(
    String name,
    String provider,
    String family,
    double vcpus,
    double memoryGib,
    double pricePerHour) {
  public MachineType {
    if (!DoubleStream.of(vcpus, memoryGib, pricePerHour)
        .allMatch(each -> each > 0 && Double.isFinite(each))) {
      throw new IllegalArgumentException(
          "the vCPUs, memory and price of " + name + " must be above 0");
    }
  }

  /** Describes one of a cloud tier's types, whose capacity stands for its vCPUs. */
  public static MachineType inTier(
      String tier, String name, double capacity, long memoryBytes, double pricePerHour) {
    return new MachineType(
        name, tier, tier, capacity, memoryBytes / (double) (1L << 30), pricePerHour);
  }

  double gibPerVcpu() {
    return memoryGib / vcpus;
  }

  /** Returns the nearest power of two to the GiB per vCPU, so that 3.75 and 4 are one class. */
  double memoryClass() {
    return Math.pow(2, Math.rint(Math.log(gibPerVcpu()) / Math.log(2)));
  }
}
