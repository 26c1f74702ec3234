package dev.edgewise.loadtests.vms;

/** One VM's readings, oldest first, and how many have been used. There is at least one. */
final class Readings {
  final String name;
  final long[] seconds;
  final double[] utilisation;

  /** How many rows held no reading. */
  final long skipped;

  int next;

  Readings(String name, long[] seconds, double[] utilisation, long skipped) {
    this.name = name;
    this.seconds = seconds;
    this.utilisation = utilisation;
    this.skipped = skipped;
  }

  long nextSecond() {
    return next < seconds.length ? seconds[next] : Long.MAX_VALUE;
  }
}
