package dev.edgewise.loadtests.colocation;

import dev.edgewise.learning.colocation.Usage;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The replay's model of jobs that share a node. docs/algorithms/colocation.md states it. */
final class Interference {
  private static final int RESOURCES = 3;
  private static final int DISK = 1;

  private final List<Profile> jobs;
  private final double[] demanded = new double[RESOURCES];

  Interference(List<Profile> jobs) {
    this.jobs = jobs;
    jobs.forEach(
        job -> Arrays.setAll(demanded, resource -> demanded[resource] + job.demands()[resource]));
  }

  /** Returns the job's speed here, as a share of its speed alone. */
  double speedOf(Profile job) {
    double[] own = job.demands();
    double total = DoubleStream.of(own).sum();
    return total == 0
        ? 1
        : total
            / IntStream.range(0, RESOURCES)
                .mapToDouble(resource -> own[resource] * Math.max(1, demanded[resource]))
                .sum();
  }

  Usage usage() {
    double[] used = new double[RESOURCES];
    double ioWait = 0;
    for (Profile job : jobs) {
      double speed = speedOf(job);
      Arrays.setAll(
          used, resource -> Math.min(1, used[resource] + speed * job.demands()[resource]));
      ioWait += speed * job.ioWait() * Math.max(1, demanded[DISK]);
    }
    return new Usage(
        used[0], Math.min(1, ioWait), used[DISK] / 2, used[DISK] / 2, used[2] / 2, used[2] / 2);
  }
}
