package dev.edgewise.learning.advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SearchTest {
  private static final Goal IN_TIME = new Goal(Objective.COST, 200);

  private static Question suiting(Method method, Goal goal) {
    return method == Method.MICKY
        ? Cloud.question(goal, History.NONE, "100-a", "110-b", "120-c")
        : Cloud.question(goal, Cloud.history(), "128");
  }

  @ParameterizedTest
  @EnumSource
  void theRunsAreTheWholeStateAndStrangersAreIgnored(Method method) {
    Question question = suiting(method, IN_TIME);
    List<Run> runs = Cloud.drive(method.search(question, 7), 60);
    List<Run> saved = new ArrayList<>(Cloud.everywhere("4-other"));
    saved.add(
        Cloud.run(runs.get(0).workload(), new Configuration(Cloud.GRID.get(0).machine(), 99)));

    for (Run run : runs) {
      Step.Try step = (Step.Try) method.search(question, 7).next(saved);
      assertThat(Cloud.run(step.workload(), step.configuration())).isEqualTo(run);
      saved.add(run);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDeadlineThatNothingMeetsHasNoAnswer(Method method) {
    Search search = method.search(suiting(method, new Goal(Objective.COST_TIME, 1)), 1);

    assertThat(search.best(Cloud.drive(search, 60))).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void whenEveryRunFailsTheSearchGoesOnWithoutAnAnswer(Method method) {
    Search search = method.search(suiting(method, IN_TIME), 1);
    List<Run> runs = new ArrayList<>();
    while (runs.size() < 8 && search.next(runs) instanceof Step.Try trial) {
      runs.add(new Run(trial.workload(), trial.configuration(), 0, false, Map.of()));
    }

    assertThat(Run.medians(runs)).hasSizeGreaterThan(4);
    assertThat(search.best(runs)).isEmpty();
  }

  @Test
  void cherryPickMostlyEndsNearTheOptimumLongBeforeItHasTriedEverything() {
    for (Goal goal : List.of(Cloud.CHEAPEST, IN_TIME)) {
      List<Double> ratios = new ArrayList<>();
      for (int seed = 0; seed < 10; seed++) {
        Search search = Method.CHERRYPICK.search(Cloud.question(goal, History.NONE, "64"), seed);
        List<Run> runs = Cloud.drive(search, 99);
        Configuration answer = search.best(runs).orElseThrow();

        assertThat(runs).as("seed " + seed).hasSizeBetween(6, 20).doesNotHaveDuplicates();
        assertThat(goal.metBy(Cloud.run("64", answer))).isTrue();
        ratios.add(Cloud.overOptimum(goal, "64", answer));
      }
      assertThat(ratios).filteredOn(ratio -> ratio < 1.2).hasSizeGreaterThan(5);
    }
  }

  @Test
  void scoutStartsWithTheMajorityAndFollowsItsMetricsAway() {
    Search search = Method.SCOUT.search(Cloud.question(Cloud.CHEAPEST, Cloud.history(), "100"), 1);
    List<Run> runs = Cloud.drive(search, 99);

    assertThat(runs).hasSizeBetween(2, 6);
    assertThat(Cloud.overOptimum(Cloud.CHEAPEST, "100", runs.get(0).configuration()))
        .isGreaterThan(2);
    assertThat(Cloud.overOptimum(Cloud.CHEAPEST, "100", search.best(runs).orElseThrow()))
        .isLessThan(Goal.NEAR);
  }

  @Test
  void mickyKeepsToItsBudgetAndSuitsTheGroup() {
    String[] group = IntStream.range(100, 120).mapToObj(Integer::toString).toArray(String[]::new);
    Search search = Method.MICKY.search(Cloud.question(Cloud.CHEAPEST, History.NONE, group), 1);
    List<Run> runs = Cloud.drive(search, 999);
    Configuration exemplar = search.best(runs).orElseThrow();

    assertThat(runs).hasSize(Cloud.GRID.size() + group.length / 2).doesNotHaveDuplicates();
    assertThat(group)
        .allMatch(each -> Cloud.overOptimum(Cloud.CHEAPEST, each, exemplar) < Goal.NEAR);
  }

  @Test
  void theGuardStartsLargeAndNeverGoesAtOrBelowAMiss() {
    Question question = Cloud.question(new Goal(Objective.COST, 270), History.NONE, "64");
    for (int seed = 0; seed < 5; seed++) {
      List<Run> runs = Cloud.drive(Method.SMARTYARN.search(question, seed), 100);
      List<Configuration> missed = new ArrayList<>();
      for (Run run : runs) {
        Configuration now = run.configuration();
        assertThat(missed)
            .noneMatch(miss -> now.vcpus() <= miss.vcpus() && now.memoryGib() <= miss.memoryGib());
        if (!question.goal().metBy(run)) {
          missed.add(now);
        }
      }

      assertThat(missed).hasSizeBetween(1, 5);
      assertThat(runs.get(0).configuration().label()).isEqualTo("16 x m8-c8");
      assertThat(runs.stream().mapToDouble(Run::cost).average().orElseThrow())
          .isLessThan(runs.get(0).cost() / 2);
    }
  }

  @Test
  void withFixedRunTimesTheValuesReachThoseOfValueIteration() {
    List<Configuration> line = Cloud.GRID.subList(0, 3);
    // Costs of 1, 1/2 and 1 times the first earn 1/2, 3/4 and 1/2.
    double[] seconds = {400, 100, 100};
    ResourceGrid grid = new ResourceGrid(line);
    ActionValues values = new ActionValues(line, Cloud.CHEAPEST, line.get(0).cost(400), 0);
    List<Run> runs =
        IntStream.range(0, 3)
            .mapToObj(i -> new Run("job", line.get(i), seconds[i], true, Map.of()))
            .toList();
    IntStream.range(0, 300)
        .map(i -> i % 3)
        .forEach(i -> values.learn(i, runs.get(i), grid.movesFrom(i)));

    assertThat(IntStream.range(0, 3).mapToDouble(i -> values.of(i, runs.get(0))).toArray())
        .containsExactly(new double[] {1.25, 1.5, 1.25}, within(1e-6));
  }

  @Test
  void ofRepeatsTheMedianCountsAndAFailureIsTheSlowest() {
    Configuration on = Cloud.GRID.get(0);
    Run slow = new Run("job", on, 30, true, Map.of());

    assertThat(
            Run.medians(
                List.of(
                    slow,
                    new Run("job", on, 1, false, Map.of()),
                    new Run("job", on, 10, true, Map.of()))))
        .isEqualTo(Map.of(on, slow));
  }

  @Test
  void theMethodSuitsTheQuestion() {
    History onlyItself = History.of(Cloud.everywhere("8"));

    assertThat(
            Stream.of(
                    Cloud.question(IN_TIME, onlyItself, "8"),
                    Cloud.question(IN_TIME, Cloud.history(), "8"),
                    Cloud.question(IN_TIME, Cloud.history(), "8", "9"),
                    new Question(List.of("8"), Cloud.GRID, IN_TIME, Cloud.history(), true))
                .map(question -> Method.choose(question).method()))
        .containsExactly(Method.CHERRYPICK, Method.SCOUT, Method.MICKY, Method.SMARTYARN);
    assertThat(Cloud.question(IN_TIME, onlyItself, "8").history().isEmpty()).isTrue();
    assertThatThrownBy(
            () -> Method.SMARTYARN.search(Cloud.question(Cloud.CHEAPEST, History.NONE, "8"), 1))
        .hasMessage("smartyarn needs a deadline");
  }
}
