package dev.edgewise.algorithms.spin.offline;

import java.util.Comparator;
import java.util.List;

/** Devices and jobs. The jobs are kept in order of release, and as given on ties. */
public record GangInstance(int devices, List<GangJob> jobs) {
  /** Low enough that a time multiplied by a number of devices fits in a long. */
  public static final int MAX_DEVICES = 10_000;

  public GangInstance {
    if (devices < 1 || devices > MAX_DEVICES || jobs.isEmpty()) {
      throw new IllegalArgumentException(
          "an instance needs a job, and from 1 to %d devices".formatted(MAX_DEVICES));
    }
    jobs = jobs.stream().sorted(Comparator.comparingLong(GangJob::release)).toList();
  }
}
