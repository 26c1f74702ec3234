package dev.edgewise.learning.colocation;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.random.RandomGenerator;

/**
 * Waiting jobs, of which a {@link Rule} picks one each time that a node has room. One thread owns
 * it.
 */
public final class ColocationQueue<J> {
  static final int WINDOW = 7;
  private static final int PATIENCE = 2 * WINDOW;

  /** Under Hugo*, no job is in the window for more rounds than this. */
  public static final int MOST_ROUNDS = PATIENCE + WINDOW;

  /** A job, and the rounds that it spent in the window, its own included. */
  public record Pick<J>(J job, int rounds) {}

  private final Rule rule;
  private final RandomGenerator random;
  private final Map<J, Integer> roundsOldestFirst = new LinkedHashMap<>();

  public ColocationQueue(Rule rule, RandomGenerator random) {
    this.rule = rule;
    this.random = random;
  }

  public void add(J job) {
    roundsOldestFirst.put(job, 0);
  }

  public void remove(J job) {
    roundsOldestFirst.remove(job);
  }

  public int size() {
    return roundsOldestFirst.size();
  }

  /** Takes a job out, to run beside those given. The queue must not be empty. */
  public Pick<J> next(Collection<J> running, Preferences preferences, ToIntFunction<J> rowOf) {
    List<J> window = roundsOldestFirst.keySet().stream().limit(WINDOW).toList();
    window.forEach(job -> roundsOldestFirst.merge(job, 1, Integer::sum));
    // Jobs enter the window in order, so the first has waited longest.
    J chosen = window.get(0);
    if (rule == Rule.MARY) {
      IntToDoubleFunction appeal = appeal(running, preferences, rowOf);
      chosen = draw(window, job -> appeal.applyAsDouble(rowOf.applyAsInt(job)));
    } else if (rule == Rule.HUGO || (rule == Rule.HUGO_STAR && rounds(chosen) <= PATIENCE)) {
      List<Integer> groups = window.stream().map(rowOf::applyAsInt).distinct().toList();
      List<Integer> absent =
          groups.stream()
              .filter(group -> running.stream().noneMatch(job -> rowOf.applyAsInt(job) == group))
              .toList();
      int group =
          draw(
              absent.isEmpty() ? groups : absent,
              appeal(running, preferences, rowOf)::applyAsDouble);
      chosen =
          draw(
              window.stream().filter(job -> rowOf.applyAsInt(job) == group).toList(),
              job -> rule == Rule.HUGO ? 1 : rounds(job));
    }
    return new Pick<>(chosen, requireNonNull(roundsOldestFirst.remove(chosen)));
  }

  private int rounds(J job) {
    return requireNonNull(roundsOldestFirst.get(job));
  }

  private IntToDoubleFunction appeal(
      Collection<J> running, Preferences preferences, ToIntFunction<J> rowOf) {
    List<double[]> chances =
        running.stream().map(job -> preferences.chances(rowOf.applyAsInt(job))).toList();
    return row -> chances.isEmpty() ? 1 : chances.stream().mapToDouble(each -> each[row]).sum();
  }

  private <T> T draw(List<T> options, ToDoubleFunction<T> weightOf) {
    double left = random.nextDouble() * options.stream().mapToDouble(weightOf).sum();
    for (T option : options) {
      left -= weightOf.applyAsDouble(option);
      if (left <= 0) {
        return option;
      }
    }
    return options.get(options.size() - 1);
  }
}
