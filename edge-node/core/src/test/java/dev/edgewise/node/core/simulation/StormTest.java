package dev.edgewise.node.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobState;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code -Dseeds=N} runs more seeds, and {@code -DfirstSeed=S -Dseeds=1} repeats one. */
class StormTest {
  private static final long QUICK_SEEDS = 150;

  @Test
  void promisesHoldThroughCrashesPartitionsAndBadLinks() {
    run(Long.getLong("firstSeed", 0), Long.getLong("seeds", QUICK_SEEDS));
  }

  @Tag("slow")
  @Test
  void promisesHoldOnMoreSeeds() {
    run(QUICK_SEEDS, 500 - QUICK_SEEDS);
  }

  private static void run(long first, long seeds) {
    long events =
        LongStream.range(first, first + seeds)
            .parallel()
            .map(seed -> Storm.run(seed).events())
            .sum();

    assertThat(events).isGreaterThan(seeds * 1_000);
    System.out.printf("%,d seeds and %,d events broke no promise%n", seeds, events);
  }

  /**
   * Each of these once broke a promise: in a hand-over that crosses another, or in a cloud task.
   */
  @ParameterizedTest
  @ValueSource(longs = {1893, 3445, 754, 1542, 1226})
  void storiesThatFoundFaultsStillHold(long seed) {
    assertThat(Storm.run(seed, true).endings()).isNotEmpty();
  }

  /** Each once broke a promise: in the turns of wide jobs beside a gang, a takeover or a drain. */
  @ParameterizedTest
  @ValueSource(
      longs = {
        2386, 1803, 2181, 2639, 2831, 5462, 8974, 51458, 51633, 53819, 55523, 57133, 58399, 11189,
        11477, 12111, 59687, 20099, 67439, 80207, 76333, 44133, 96989
      })
  void variedStoriesThatFoundFaultsStillHold(long seed) {
    assertThat(Storm.run(seed).endings()).isNotEmpty();
  }

  @Test
  void storiesReachEveryEndingAndEveryMechanism() {
    List<Storm.Tally> tallies = LongStream.range(0, 40).mapToObj(Storm::run).toList();

    assertThat(tallies.stream().flatMap(tally -> tally.endings().keySet().stream()).distinct())
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(JobState.values()).filter(JobState::isFinal).toList());
    assertThat(tallies)
        .anyMatch(tally -> tally.retries() > 0)
        .anyMatch(tally -> tally.preemptions() > 0)
        .anyMatch(tally -> tally.declines() > 0)
        .anyMatch(tally -> tally.moves() > 0)
        .anyMatch(tally -> tally.handovers() > 0)
        .anyMatch(tally -> tally.cloudMachines() > 0)
        .anyMatch(tally -> tally.cloudTasks() > 0)
        .anyMatch(tally -> tally.calls() > 0)
        .anyMatch(tally -> tally.released() > 0)
        .anyMatch(tally -> tally.reruns() > 0)
        .anyMatch(tally -> tally.arrays() > 0)
        .anyMatch(tally -> tally.takeovers() > tally.staleTakeovers())
        .anyMatch(tally -> tally.staleTakeovers() > 0)
        .anyMatch(tally -> tally.secondFailures() > 0);
  }

  @Test
  void oneSeedTellsOneStory() {
    assertThat(Storm.run(7)).isEqualTo(Storm.run(7)).isNotEqualTo(Storm.run(9));
  }
}
