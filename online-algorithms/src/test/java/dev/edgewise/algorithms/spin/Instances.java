package dev.edgewise.algorithms.spin;

import dev.edgewise.algorithms.spin.offline.GangInstance;
import dev.edgewise.algorithms.spin.offline.GangJob;
import dev.edgewise.algorithms.spin.offline.GangSchedule;
import dev.edgewise.algorithms.spin.offline.LeastMakespan;
import dev.edgewise.algorithms.spin.offline.LoadBound;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Seeded instances for tests. */
final class Instances {
  private Instances() {}

  /** Table II of the SPIN paper, in tenths. */
  static GangInstance workedExample() {
    List<DeviceSet> either = List.of(DeviceSet.of(0), DeviceSet.of(1));
    return new GangInstance(
        2,
        List.of(
            exact("1", 0, either, 40, 48),
            exact("2", 0, either, 40, 48),
            exact("3", 0, List.of(DeviceSet.of(0)), 30)));
  }

  static GangJob exact(String id, long release, List<DeviceSet> sets, long... times) {
    return new GangJob(id, release, sets, each -> times[each], each -> times[each]);
  }

  /** Up to four placements of up to three devices each, with estimates within {@code noise}. */
  static GangInstance random(long seed, int devices, int jobs, int lastRelease, double noise) {
    Random random = new Random(seed);
    List<GangJob> made = new ArrayList<>();
    for (int job = 0; job < jobs; job++) {
      List<DeviceSet> sets =
          Stream.generate(
                  () ->
                      DeviceSet.of(
                          random.ints(random.nextInt(1, 4), 0, devices).distinct().toArray()))
              .limit(random.nextInt(1, 5))
              .toList();
      long[] actual = random.longs(sets.size(), 10, 200).toArray();
      long[] estimate =
          Arrays.stream(actual)
              .map(time -> Math.round(time * (1 + noise * random.nextDouble(-1, 1))))
              .toArray();
      made.add(
          new GangJob(
              "j" + job,
              random.nextInt(lastRelease + 1),
              sets,
              each -> estimate[each],
              each -> actual[each]));
    }
    return new GangInstance(devices, made);
  }

  static GangSchedule run(GangInstance instance, GangPolicy policy, long seed) {
    return GangSchedule.simulate(instance, GangSettings.of(policy), seed, started -> {});
  }

  static long bound(GangInstance instance) {
    return LoadBound.of(instance, () -> {}).bound();
  }

  static long optimum(GangInstance instance) {
    return LeastMakespan.of(instance, 0).orElseThrow();
  }

  /** The linear program on the estimates, with every device idle. */
  static Relaxation relax(GangInstance instance) {
    return Relaxation.solve(
        instance.jobs().stream()
            .map(job -> new Waiting(Gang.listed(job.id(), job.sets(), job.estimates()), 0))
            .toList(),
        new long[instance.devices()]);
  }
}
