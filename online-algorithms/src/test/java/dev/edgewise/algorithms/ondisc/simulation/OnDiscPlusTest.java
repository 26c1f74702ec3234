package dev.edgewise.algorithms.ondisc.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Replay with several slots and hidden sizes, on seeded instances. */
class OnDiscPlusTest {
  private static final int JOBS = 120;
  private static final List<Server> FLEET =
      List.of(new Server("a", true, 3, 1), new Server("b", true, 2, 1), new Server("cloud", false));

  private static Instance instance(long seed, LongUnaryOperator sizeOfJob) {
    Random random = new Random(seed);
    List<Job> jobs = new ArrayList<>();
    long release = 0;
    for (int job = 0; job < JOBS; job++) {
      release += random.nextInt(16);
      long size = sizeOfJob.applyAsLong(job);
      Ticks delays = random.nextBoolean() ? Ticks.of(0, 2, 150) : Ticks.of(3, 0, 150);
      jobs.add(
          new Job(
              "j" + job,
              release,
              1 + random.nextInt(10),
              Ticks.of(size, size, size),
              delays,
              delays,
              new Job.Description(
                  "t" + random.nextInt(2),
                  "k" + job % 5,
                  1 + random.nextInt(6) / 5,
                  1 + random.nextInt(100))));
    }
    return new Instance(FLEET, jobs);
  }

  private static long heavyTailed(long job) {
    return Math.round(Math.pow(200, new SplittableRandom(job).nextDouble()));
  }

  private static List<Piece> schedule(
      Instance instance, Policy policy, SizeKnowledge sizes, double fairness) {
    List<Piece> pieces = new ArrayList<>();
    Simulation.run(
        instance,
        new Simulation.Settings(policy, Speed.ONE, fairness, sizes),
        pieces::add,
        released -> {});
    return pieces;
  }

  @ParameterizedTest
  @EnumSource
  void everyJobRunsWholeOnOneServerWithinItsSlots(Policy policy) {
    for (int seed = 0; seed < 12; seed++) {
      Instance instance = instance(seed, OnDiscPlusTest::heavyTailed);
      List<Piece> pieces =
          schedule(instance, policy, List.of(SizeKnowledge.values()).get(seed % 3), seed % 2 * 0.1);
      Map<Integer, List<Piece>> byJob = pieces.stream().collect(Collectors.groupingBy(Piece::job));

      assertThat(byJob)
          .hasSize(JOBS)
          .allSatisfy(
              (index, own) -> {
                Job job = instance.jobs().get(index);
                int server = own.get(0).server();
                assertThat(own)
                    .allMatch(
                        piece -> piece.server() == server && piece.start() >= job.arrival(server));
                assertThat(own.stream().mapToLong(piece -> piece.end() - piece.start()).sum())
                    .isEqualTo(job.processing().on(server));
              });
      assertThat(pieces)
          .filteredOn(piece -> FLEET.get(piece.server()).queue())
          .allMatch(
              piece ->
                  pieces.stream()
                          .filter(
                              other ->
                                  other.server() == piece.server()
                                      && other.start() <= piece.start()
                                      && piece.start() < other.end())
                          .mapToInt(other -> instance.jobs().get(other.job()).description().cpus())
                          .sum()
                      <= FLEET.get(piece.server()).slots());
    }
  }

  /** Jobs that have not ended by some moment are made far longer. Nothing before it may change. */
  @ParameterizedTest
  @EnumSource
  void noPolicySeesAHiddenSize(Policy policy) {
    for (int seed = 0; seed < 6; seed++) {
      SizeKnowledge sizes = seed % 2 == 0 ? SizeKnowledge.HIDDEN : SizeKnowledge.REQUESTED;
      long moment = 200 + 100L * seed;
      List<Piece> before = schedule(instance(seed, OnDiscPlusTest::heavyTailed), policy, sizes, 0);
      Set<Long> unfinished =
          before.stream()
              .filter(piece -> piece.end() >= moment)
              .map(piece -> (long) piece.job())
              .collect(Collectors.toSet());
      List<Piece> after =
          schedule(
              instance(seed, job -> heavyTailed(job) * (unfinished.contains(job) ? 7 : 1)),
              policy,
              sizes,
              0);

      assertThat(upTo(moment, after)).hasSizeGreaterThan(10).isEqualTo(upTo(moment, before));
    }
  }

  private static Set<Piece> upTo(long moment, List<Piece> pieces) {
    return pieces.stream()
        .filter(piece -> piece.start() < moment)
        .map(
            piece ->
                new Piece(
                    piece.job(), piece.server(), piece.start(), Math.min(moment, piece.end())))
        .collect(Collectors.toSet());
  }

  @Test
  void onOneSlotWithExactSizesItIsOnDisc() {
    Random random = new Random(1);
    List<Job> jobs =
        IntStream.range(0, 300)
            .mapToObj(
                job ->
                    new Job(
                        "j" + job,
                        random.nextInt(10_000),
                        1 + random.nextInt(10),
                        Ticks.of(heavyTailed(job)),
                        Ticks.zero(1),
                        Ticks.zero(1)))
            .toList();
    Instance instance = new Instance(List.of(new Server("only", true)), jobs);

    assertThat(
            (double) Simulation.run(instance, Simulation.Settings.plain(Policy.ONDISC_PLUS)).cost())
        .isCloseTo(
            (double) Simulation.run(instance, Simulation.Settings.plain(Policy.ONDISC)).cost(),
            withinPercentage(0.01));
  }

  @Test
  void jobThatWaitsBehindAnOverrunMoves() {
    Job.Description brief = new Job.Description("t", "", 1, 10);
    Job.Description longer = new Job.Description("t", "", 1, 40);
    Instance instance =
        new Instance(
            List.of(new Server("a", true), new Server("b", true)),
            List.of(
                new Job(
                    "overruns", 0, 1_000, Ticks.of(1_000, 0), Ticks.zero(2), Ticks.zero(2), brief),
                new Job("ends", 0, 1_000, Ticks.of(0, 40), Ticks.zero(2), Ticks.zero(2), longer),
                new Job("waits", 0, 1, Ticks.of(10, 10), Ticks.zero(2), Ticks.zero(2), brief)));

    assertThat(schedule(instance, Policy.ONDISC_PLUS, SizeKnowledge.REQUESTED, 0))
        .contains(new Piece(2, 1, 40, 50));
    assertThat(schedule(instance, Policy.OWN_FINISH, SizeKnowledge.REQUESTED, 0))
        .contains(new Piece(2, 0, 1_000, 1_010));
  }

  @ParameterizedTest
  @CsvSource({"CENTRAL_FIFO, 1", "CENTRAL_PRIORITY, 2"})
  void centralQueuesNeverPause(Policy policy, int second) {
    List<Job> jobs =
        IntStream.range(0, 3)
            .mapToObj(
                job -> new Job("j" + job, job, 1 + job, Ticks.of(10), Ticks.zero(1), Ticks.zero(1)))
            .toList();

    assertThat(
            schedule(
                new Instance(List.of(new Server("only", true)), jobs),
                policy,
                SizeKnowledge.HIDDEN,
                0))
        .containsExactly(
            new Piece(0, 0, 0, 10), new Piece(second, 0, 10, 20), new Piece(3 - second, 0, 20, 30));
  }
}
