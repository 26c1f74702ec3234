package dev.edgewise.loadtests.colocation;

/** A kind of job, as it runs alone on a node. Its use of each resource is a share of the node's. */
public record Profile(
    String name,
    double seconds,
    double cpu,
    double ioWait,
    double memory,
    double disk,
    double network) {
  double[] features() {
    return new double[] {cpu, ioWait, memory, disk, network};
  }

  /** The resources that jobs contend for. */
  double[] demands() {
    return new double[] {cpu, disk, network};
  }
}
