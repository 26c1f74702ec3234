package dev.edgewise.node.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.Schedule;
import dev.edgewise.api.ScheduleSpec;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.AuditEntry;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.peers.PeerSampler;
import dev.edgewise.node.core.port.QueueLimit;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimJobFiles;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.node.Protocol;
import dev.edgewise.node.model.schedule.ScheduleQueries;
import dev.edgewise.node.model.schedule.UsedTimes;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Schedules in simulated time, which begins at midnight on 2 January 2030. */
class SchedulesTest {
  private static final AuditEntry.Actor OWNER =
      new AuditEntry.Actor("t1", null, Admin.Role.SUBMIT, "default", "http", null);
  private static final long MINUTE = 60_000_000;
  private static final String EACH_MINUTE = "* * * * *";

  private SimFleet fleet = new SimFleet(1);
  private SimNode a = fleet.start("a", settings -> settings.slots = 4);

  private static JobSpec.Builder work(int seconds) {
    return SimDriver.job(null, Duration.ofSeconds(seconds), 0);
  }

  private static ScheduleSpec every(String cron, int seconds) {
    return ScheduleSpec.of(cron, work(seconds).build());
  }

  private static Schedules.Added add(SimNode home, String name, ScheduleSpec spec) {
    return home.await(
        reply -> home.core().schedules().add(OWNER, name, spec, UsedTimes.NONE, reply));
  }

  private static Schedule schedule(SimNode home) {
    return home.ask(home.name, new ScheduleQueries.Find("default", "s")).schedule();
  }

  private static String id(int minute) {
    return "s-20300102T%02d%02dZ".formatted(minute / 60, minute % 60);
  }

  /** Returns the minutes of the first day whose jobs have started, once for each start. */
  private List<Integer> fired(String suffix) {
    return IntStream.range(0, 24 * 60)
        .boxed()
        .flatMap(minute -> fleet.starts(id(minute) + suffix).stream().map(start -> minute))
        .toList();
  }

  private List<Integer> fired() {
    return fired("");
  }

  private void pass(int seconds) {
    fleet.time.runFor(Duration.ofSeconds(seconds));
  }

  @Test
  void eachTimeIsAnOrdinaryJobAlsoWhileTheHomeIsCutOff() {
    fleet.start("b");
    assertThat(add(a, "s", every(EACH_MINUTE, 1)).schedule().next())
        .isEqualTo("2030-01-02T00:01:00Z");
    fleet.isolate(a);
    pass(190);

    assertThat(fired()).containsExactly(1, 2, 3);
    assertThat(a.job(id(3)).spec().tags()).isEqualTo(Map.of("schedule", "s"));
    assertThat(schedule(a).last()).isEqualTo("2030-01-02T00:03:00Z");
    assertThat(schedule(a).outcome()).isEqualTo(Map.of("succeeded", 1L));
    assertThat(schedule(a).note()).isNull();
  }

  @Test
  void overlapSkipsByDefaultAlsoAfterTheScheduleIsAddedAgain() {
    add(a, "s", every(EACH_MINUTE, 90));
    pass(70);
    a.ask("a", new ScheduleQueries.Remove("default", "s"));
    add(a, "s", every(EACH_MINUTE, 90));
    pass(60);
    assertThat(schedule(a).note()).contains("00:02:00Z was skipped");
    pass(60);

    assertThat(fired()).containsExactly(1, 3);
  }

  @Test
  void arrayCountsAsOneJob() {
    add(a, "s", ScheduleSpec.of(EACH_MINUTE, work(50).array("0-1").parallel(1).build()));
    pass(190);

    assertThat(fired(".0")).containsExactly(1, 3);
    assertThat(fired(".1")).containsExactly(1);
  }

  @Test
  void overlapMayBeAllowed() {
    add(a, "s", every(EACH_MINUTE, 90).withOverlap(ScheduleSpec.Overlap.ALLOW));
    pass(130);

    assertThat(List.of(a.job(id(1)), a.job(id(2))))
        .allMatch(job -> job.state() == JobState.RUNNING);
  }

  @Test
  void overlapMayReplace() {
    add(a, "s", every(EACH_MINUTE, 90).withOverlap(ScheduleSpec.Overlap.REPLACE));
    pass(130);

    assertThat(a.job(id(1)).state()).isEqualTo(JobState.CANCELLED);
    assertThat(a.job(id(2)).state()).isEqualTo(JobState.RUNNING);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void afterDowntimeOnlyTheLatestTimeMayRun(boolean runs) {
    add(
        a,
        "s",
        every("*/10 * * * *", 1)
            .withMissed(runs ? ScheduleSpec.Missed.RUN : ScheduleSpec.Missed.SKIP));
    a.crash();
    pass(35 * 60);
    a.start();
    pass(5);

    assertThat(fired()).isEqualTo(runs ? List.of(30) : List.of());
    assertThat(schedule(a).note()).contains("from 2030-01-02T00:10:00Z", "missed");
    assertThat(schedule(a).next()).isEqualTo("2030-01-02T00:40:00Z");
  }

  @Test
  void clockSetBackRepeatsNothingEvenWithoutTheOldJobsOrTheOldSchedule() {
    add(a, "s", every(EACH_MINUTE, 1));
    pass(190);
    a.ask("a", new ScheduleQueries.Remove("default", "s"));
    a.crash();
    a.dropFinishedJobs();
    a.settings.clockSkewMicros = -3 * MINUTE;
    a.start();

    assertThat(add(a, "s", every(EACH_MINUTE, 2)).schedule().next())
        .isEqualTo("2030-01-02T00:04:00Z");
    pass(240);
    assertThat(fired()).containsExactly(1, 2, 3, 4);
  }

  @Test
  void clockThatWasYearsAheadDoesNotSilenceIt() {
    add(a, "s", every(EACH_MINUTE, 1));
    pass(70);
    a.settings.clockSkewMicros = 3 * 365 * 24 * 60 * MINUTE;
    pass(5);
    assertThat(fleet.starts("s-20330101T0001Z")).hasSize(1);
    a.settings.clockSkewMicros = 0;
    pass(60);

    assertThat(fired()).containsExactly(1, 2);
  }

  @Test
  void clockThatIsNotSetFiresNothing() {
    add(a, "s", every(EACH_MINUTE, 1));
    a.settings.clockSkewMicros = -50 * 365 * 24 * 60 * MINUTE;
    pass(130);
    assertThat(schedule(a).note()).contains("clock");
    assertThat(schedule(a).last()).isNull();
    a.settings.clockSkewMicros = 0;
    pass(5);

    assertThat(fired()).containsExactly(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void fullQueueDelaysATimeUntilItCountsAsMissed(boolean runs) {
    SimNode small =
        fleet.start("small", settings -> settings.limit = new QueueLimit(1, Long.MAX_VALUE));
    small.submit(work(200).id("other"));
    add(
        small,
        "s",
        every("1 * * * *", 1)
            .withMissed(runs ? ScheduleSpec.Missed.RUN : ScheduleSpec.Missed.SKIP));
    pass(70);
    assertThat(schedule(small).note()).contains("waits: small is full");
    pass(140);

    assertThat(fired()).isEqualTo(runs ? List.of(1) : List.of());
  }

  @Test
  void namesAndNumbersAreChecked() {
    assertThatThrownBy(
            () -> add(a, "s", ScheduleSpec.of(EACH_MINUTE, work(1).secret("A", "typo").build())))
        .hasMessageContaining("typo");
    IntStream.range(0, Schedules.MAX_PER_TENANT).forEach(n -> add(a, "s" + n, every("@yearly", 1)));

    assertThat(add(a, "s0", every("@yearly", 1)).isNew()).isFalse();
    assertThatThrownBy(() -> add(a, "s0", every("@daily", 1)))
        .hasMessageContaining("other content");
    assertThatThrownBy(() -> add(a, "more", every("@daily", 1)))
        .hasMessageContaining("limit of 100");
  }

  @Test
  void uploadsAreKeptUntilItIsRemoved() {
    add(a, "s", ScheduleSpec.of("@yearly", work(1).input(SimJobFiles.INPUT).build()));
    assertThat(a.core().objectsInUse()).containsExactly(SimJobFiles.INPUT.sha256());
    a.ask("a", new ScheduleQueries.Remove("default", "s"));

    assertThat(a.core().objectsInUse()).isEmpty();
  }

  @Test
  void nodeThatIsDownHoldsUpOnlyItsOwnJob() {
    SimNode b = fleet.start("b", settings -> settings.labels = Map.of("camera", "yes"));
    SimNode c = fleet.start("c", settings -> settings.labels = Map.of("camera", "yes"));
    add(
        a,
        "s",
        ScheduleSpec.of(EACH_MINUTE, work(1).require("camera", "yes").build()).onEveryNode());
    c.crash();
    pass(190);
    assertThat(schedule(a).note()).contains("skipped on c");
    assertThat(schedule(a).outcome()).isEqualTo(Map.of("queued", 1L, "succeeded", 1L));
    c.start();
    pass(60);

    assertThat(fired(".a")).isEmpty();
    assertThat(fired("." + b.name)).containsExactly(1, 2, 3, 4);
    assertThat(fired(".c")).containsExactly(1, 4);
  }

  @Test
  void everyNodeIncludesThoseThatDoNotKnowOfCopies() {
    Set<String> known = new HashSet<>(Protocol.CURRENT.capabilities());
    known.remove("copies");
    fleet.start("old", settings -> settings.protocol = new Protocol(4, 2, known));
    add(a, "s", ScheduleSpec.of("1 * * * *", work(1).copies(1).build()).onEveryNode());
    pass(90);

    assertThat(fired(".old")).containsExactly(1);
  }

  @Test
  void everyNodeIncludesThoseOutsideTheSample() {
    SimNode home = fleet.start("home", settings -> settings.sampler = new PeerSampler.Size(0, 1));
    List<String> far = List.of("n1", "n2", "n3", "n4");
    far.forEach(name -> fleet.start(name, settings -> settings.site = name));
    fleet.introduce();
    add(home, "s", every("1 * * * *", 1).onEveryNode());
    pass(90);

    assertThat(far).allSatisfy(node -> assertThat(fired("." + node)).containsExactly(1));
  }

  @Test
  void heirTakesOverAtOnceAndKnowsOfTheJobThatStillRuns() {
    add(a, "s", every(EACH_MINUTE, 90));
    pass(70);
    SimNode b = fleet.start("b");
    a.drain();
    pass(60);
    assertThat(schedule(a)).isNull();
    assertThat(schedule(b).note()).contains("00:02:00Z was skipped");
    pass(60);

    assertThat(a.drain().done()).isTrue();
    assertThat(fired()).containsExactly(1, 3);
  }

  @Test
  void drainWaitsForAnHeirThatKnowsSchedules() {
    fleet.start(
        "old", settings -> settings.protocol = new Protocol(3, 2, Protocol.CURRENT.capabilities()));
    add(a, "s", every("@yearly", 1));
    a.drain();
    pass(3);
    assertThat(a.drain().obstacle()).contains("'s'", "no other node that knows schedules");
    SimNode b = fleet.start("b");
    pass(3);

    assertThat(a.drain().done()).isTrue();
    assertThat(schedule(b).home()).isEqualTo("b");
  }

  @Test
  void drainNamesANamesakeAtTheHeir() {
    SimNode b = fleet.start("b");
    add(a, "s", every("@yearly", 1));
    add(b, "s", every("@daily", 1));
    a.drain();
    pass(3);
    assertThat(a.drain().obstacle()).contains("b has another schedule of that name");
    b.ask("b", new ScheduleQueries.Remove("default", "s"));
    pass(3);

    assertThat(schedule(b).spec().cron()).isEqualTo("@yearly");
  }

  /** The simulation fails by itself if a job starts twice. */
  @ParameterizedTest
  @MethodSource("seeds")
  void noTimeFiresTwiceThroughCrashesClockStepsRetentionAndDrains(int seed) {
    Random random = new Random(seed);
    fleet = new SimFleet(seed);
    List<SimNode> nodes = List.of(fleet.start("a"), fleet.start("b"), fleet.start("c"));
    a = nodes.get(0);
    add(a, "s", every(EACH_MINUTE, 1).withOverlap(ScheduleSpec.Overlap.ALLOW));
    for (int round = 0; round < 25; round++) {
      SimNode victim = nodes.get(random.nextInt(nodes.size()));
      long skew = a.settings.clockSkewMicros + random.nextInt(-2, 4) * MINUTE;
      nodes.forEach(node -> node.settings.clockSkewMicros = Math.max(0, skew));
      if (random.nextInt(5) == 0) {
        victim.drain();
      }
      // To just after one of the writes of a firing or a hand-over.
      Notes before = victim.notes();
      fleet.time.runUntil(() -> !victim.notes().equals(before), Duration.ofSeconds(2));
      fleet.time.runFor(Durations.ofMicros(random.nextInt(1_500)));
      victim.crash();
      victim.dropFinishedJobs();
      victim.start();
      pass(4);
    }
    int soFar = fired().size();
    nodes.forEach(node -> node.settings.clockSkewMicros = 600 * MINUTE);
    pass(5);

    assertThat(fired()).doesNotHaveDuplicates().hasSizeGreaterThan(soFar);
    assertThat(nodes).filteredOn(node -> schedule(node) != null).hasSize(1);
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("edgewise.scheduleSeeds", 6));
  }
}
