package dev.edgewise.learning.advice;

import static java.util.Objects.requireNonNull;

import dev.edgewise.learning.advice.internal.Constant;
import dev.edgewise.learning.advice.internal.Constants;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Tunes a recurring job from run to run by Q-learning, in the style of SmartYARN (Xu and others,
 * IWQoS 2017). It never stops: each step is the job's next run.
 */
final class SmartYarn extends WorkloadSearch {
  /** If none of so many of the largest meets the deadline, smaller ones are not worth a run. */
  private static final int LARGEST_TRIED = 6;

  /** Bounds the work of a step, and lets a job that has changed outlive its old misses. */
  private static final int REMEMBERED_RUNS = 1_000;

  private final boolean guarded;
  private final long seed;
  private final Constants constants;
  private final ResourceGrid grid;
  private final Map<Configuration, Integer> points = new HashMap<>();

  SmartYarn(Question question, boolean guarded, long seed, Constants constants) {
    super(question);
    this.constants = constants;
    this.guarded = guarded;
    this.seed = seed;
    this.grid = new ResourceGrid(candidates);
    candidates.forEach(each -> points.put(each, points.size()));
  }

  @Override
  public Step next(List<Run> runs) {
    List<Run> all = own(runs);
    List<Run> own = all.subList(Math.max(0, all.size() - REMEMBERED_RUNS), all.size());
    DeadlineGuard guard = new DeadlineGuard(candidates);
    ActionValues values =
        new ActionValues(
            candidates,
            goal,
            own.stream().filter(goal::metBy).mapToDouble(goal::score).findFirst().orElse(1),
            constants.get(Constant.OPTIMISM));
    for (Run run : own) {
      int point = point(run);
      if (guarded) {
        guard.record(point, goal.metBy(run));
      }
      values.learn(point, run, guard.allowed(grid.movesFrom(point)));
    }
    int last = own.size() - 1;
    while (last >= 0
        && guarded
        && !(goal.metBy(own.get(last)) && guard.trusts(point(own.get(last))))) {
      last--;
    }
    if (last < 0) {
      return safest(Run.medians(own));
    }
    Run from = own.get(last);
    Random random = Seeds.random(seed, all.size());
    List<Integer> moves =
        Seeds.shuffled(
            IntStream.of(guard.allowed(grid.movesFrom(point(from)))).boxed().toList(), random);
    if (random.nextDouble()
        < Math.max(0.02, constants.get(Constant.EXPLORATION) * Math.pow(0.98, own.size()))) {
      return attempt(
          candidates.get(moves.get(0)), "it explores around " + from.configuration().label());
    }
    return attempt(
        candidates.get(
            Collections.max(moves, Comparator.comparingDouble(to -> values.of(to, from)))),
        "it promises the most within a step of " + from.configuration().label());
  }

  private Step safest(Map<Configuration, Run> tried) {
    List<Configuration> largest =
        candidates.stream().sorted(Configuration.BY_SIZE.reversed()).limit(LARGEST_TRIED).toList();
    return largest.stream()
        .filter(each -> !tried.containsKey(each))
        .findFirst()
        .map(
            each ->
                attempt(each, "nothing has met the deadline yet, and it is the largest not tried"))
        .orElseGet(
            () ->
                attempt(
                    fastest(tried).map(Run::configuration).orElse(largest.get(0)),
                    "not even the largest meet the deadline, and none was faster"));
  }

  private int point(Run run) {
    return requireNonNull(points.get(run.configuration()));
  }
}
