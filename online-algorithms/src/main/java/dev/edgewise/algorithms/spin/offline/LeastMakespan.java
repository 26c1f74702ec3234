package dev.edgewise.algorithms.spin.offline;

import dev.edgewise.algorithms.spin.DeviceSet;
import dev.edgewise.algorithms.spin.GangPolicy;
import dev.edgewise.algorithms.spin.GangSettings;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The exact optimum of a small instance, by depth-first search over the next job to start and its
 * placement. Any schedule can be shifted left into one that this order of starts reaches.
 */
public final class LeastMakespan {
  private static final int MAX_JOBS = 12;

  /** In devices looked at or stored, so that it bounds memory too. */
  private static final long MAX_WORK = 40_000_000;

  private static final int WORK_TO_STORE_A_DEVICE = 8;

  private record State(int remaining, long lastStart, LongBuffer freeAt) {}

  private record Move(int job, DeviceSet devices, long start, long end) {}

  private final List<GangJob> jobs;
  private final double[] deviceTimes;
  private final Set<State> seen = new HashSet<>();
  private long lowerBound;
  private long best;
  private long work;

  private LeastMakespan(GangInstance instance, long lowerBound) {
    this.jobs =
        instance.jobs().stream()
            .sorted(Comparator.comparingDouble(GangJob::leastDeviceTime).reversed())
            .toList();
    this.deviceTimes = jobs.stream().mapToDouble(GangJob::leastDeviceTime).toArray();
    this.lowerBound = lowerBound;
  }

  /** Empty if the instance is too large. The search ends early if it meets the lower bound. */
  public static OptionalLong of(GangInstance instance, long lowerBound) {
    if (instance.jobs().size() > MAX_JOBS) {
      return OptionalLong.empty();
    }
    long known =
        GangSchedule.simulate(
                instance, GangSettings.of(GangPolicy.SPIN_PORTFOLIO), 0, started -> {})
            .makespan();
    return new LeastMakespan(instance, lowerBound).solve(instance.devices(), known);
  }

  /** The largest few jobs often need the whole makespan, and proving that is far quicker. */
  private OptionalLong solve(int devices, long known) {
    for (int largest = 1; largest <= jobs.size() && lowerBound < known; largest++) {
      best = known;
      seen.clear();
      visit((1 << largest) - 1, 0, new long[devices]);
      if (best > lowerBound && work > MAX_WORK) {
        return OptionalLong.empty();
      }
      lowerBound = Math.max(lowerBound, best);
    }
    return OptionalLong.of(lowerBound);
  }

  /** No entry of {@code freeAt} is before the last start. */
  private void visit(int remaining, long lastStart, long[] freeAt) {
    long makespan = Arrays.stream(freeAt).max().orElseThrow();
    if (remaining == 0) {
      best = Math.min(best, makespan);
      return;
    }
    work += (long) WORK_TO_STORE_A_DEVICE * (freeAt.length + MAX_JOBS);
    if (makespan >= best
        || tooMuchWorkLeft(remaining, freeAt)
        || !seen.add(new State(remaining, lastStart, LongBuffer.wrap(freeAt)))) {
      return;
    }
    for (Move move : moves(remaining, freeAt)) {
      if (best <= lowerBound || work > MAX_WORK) {
        return;
      }
      long[] next = Arrays.stream(freeAt).map(time -> Math.max(time, move.start())).toArray();
      move.devices().stream().forEach(device -> next[device] = move.end());
      visit(remaining & ~(1 << move.job()), move.start(), next);
    }
  }

  private boolean tooMuchWorkLeft(int remaining, long[] freeAt) {
    double needed =
        IntStream.range(0, jobs.size())
            .filter(job -> (remaining >> job & 1) == 1)
            .mapToDouble(job -> deviceTimes[job])
            .sum();
    double room = Arrays.stream(freeAt).mapToDouble(time -> (double) (best - 1 - time)).sum();
    // The margin keeps rounding from cutting off a schedule that fits exactly.
    return needed > room * (1 + 1e-12);
  }

  /** Those that could still improve on the best; none if some job has none. */
  private List<Move> moves(int remaining, long[] freeAt) {
    List<Move> moves = new ArrayList<>();
    for (int index = 0; index < jobs.size(); index++) {
      if ((remaining >> index & 1) == 0) {
        continue;
      }
      GangJob job = jobs.get(index);
      int before = moves.size();
      for (int placement = 0; placement < job.sets().size(); placement++) {
        DeviceSet devices = job.sets().get(placement);
        work += devices.size();
        long start = Math.max(job.release(), devices.latest(freeAt));
        if (start + job.actual(placement) < best) {
          moves.add(new Move(index, devices, start, start + job.actual(placement)));
        }
      }
      if (moves.size() == before) {
        return List.of();
      }
    }
    moves.sort(Comparator.comparingLong(Move::start));
    return moves;
  }
}
