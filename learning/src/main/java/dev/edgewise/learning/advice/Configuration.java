package dev.edgewise.learning.advice;

import java.util.Comparator;

/** So many machines of one type. */
public record Configuration(MachineType machine, int nodes) {
  /** By vCPUs, then memory. Among equals, fewer and larger machines count as more. */
  public static final Comparator<Configuration> BY_SIZE =
      Comparator.comparingDouble(Configuration::vcpus)
          .thenComparingDouble(Configuration::memoryGib)
          .thenComparingInt(each -> -each.nodes());

  public Configuration {
    if (nodes < 1) {
      throw new IllegalArgumentException("a configuration needs at least 1 node, not " + nodes);
    }
  }

  public double vcpus() {
    return nodes * machine.vcpus();
  }

  public double memoryGib() {
    return nodes * machine.memoryGib();
  }

  public double pricePerHour() {
    return nodes * machine.pricePerHour();
  }

  public double cost(double seconds) {
    return pricePerHour() * seconds / 3_600;
  }

  public String label() {
    return nodes + " x " + machine.name();
  }
}
