package dev.edgewise.node.core.copies;

import static dev.edgewise.node.core.simulation.SimDriver.job;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.peers.RunOwners;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.journal.RetentionHold;
import dev.edgewise.node.model.node.CopyStatus;
import dev.edgewise.node.model.peer.Takeover;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A site of three, in which {@code b} stands by for {@code a}, and {@code c} is the witness. */
class TakeoverTest {
  private final SimFleet fleet = new SimFleet(1);
  private final SimNode a = start("a");
  private final SimNode b = start("b");
  private final SimNode c = start("c");

  private SimNode start(String name) {
    return start(name, settings -> {});
  }

  private SimNode start(String name, Consumer<SimNode.Settings> configure) {
    return fleet.start(
        name,
        configure.andThen(
            settings ->
                settings.copies = new Copies.Settings(2, ofSeconds(10), ofMinutes(10), 64 << 20)));
  }

  private SimNode startInSouth(String name) {
    return start(
        name,
        settings -> {
          settings.site = "south";
          settings.coordinator = "c";
        });
  }

  private void destroy(SimNode node) {
    node.crash();
    node.replaceDisk();
  }

  private void await(BooleanSupplier condition, Duration longest) {
    assertThat(fleet.time.runUntil(condition, longest)).isTrue();
  }

  private void awaitSuccess(SimNode home, String... ids) {
    for (String id : ids) {
      await(() -> home.stored(id) != null && home.stored(id).history().isOver(), ofMinutes(2));
      assertThat(home.job(id).state()).as(id).isEqualTo(JobState.SUCCEEDED);
    }
  }

  @Test
  void aDeadHomesJobsMoveAgainWithinThirtySeconds() {
    a.submit(job("elsewhere", ofSeconds(40), 0).require("node", "c").preemptible(false));
    a.submit(job("busy", ofSeconds(40), 0).require("node", "b").preemptible(false));
    fleet.time.runFor(ofSeconds(1));
    a.submit(job("running", ofSeconds(5), 0).estimate(ofSeconds(5)).retries(1).preemptible(false));
    a.submit(job("waiting", ofSeconds(5), 0).estimate(ofSeconds(5)));
    fleet.time.runFor(ofSeconds(1));
    assertThat(a.whereIs("waiting")).startsWith("waiting on a");
    assertThat(a.job("waiting").copies()).isEqualTo(2);

    destroy(a);

    await(
        () -> b.stored("running") != null && b.stored("running").history().attempt() == 2,
        ofSeconds(30));
    awaitSuccess(b, "elsewhere", "busy", "running", "waiting");
    assertThat(Stream.of("elsewhere", "busy", "waiting"))
        .allMatch(id -> fleet.starts(id).size() == 1 && b.job(id).attempt() == 1);
  }

  @Test
  void aJobWithNoRetryThatHadStartedOnTheDeadHomeIsLost() {
    a.submit(job("once", ofMinutes(1), 0).require("node", "a"));
    fleet.time.runFor(ofSeconds(1));

    destroy(a);
    fleet.time.runFor(ofMinutes(11));

    assertThat(b.job("once").state()).isEqualTo(JobState.LOST);
    assertThat(fleet.starts("once")).hasSize(1);
  }

  @Test
  void aSiteThatIsCutOffForAnHourHasNothingTakenOverOrRestarted() {
    SimNode hub = start("hub", settings -> settings.site = "cloud");
    fleet.introduce();
    fleet.time.runFor(ofSeconds(10));
    assertThat(hub.copies().copies()).isEqualTo(2);
    a.submit(job("north", ofMinutes(70), 0).require("node", "b").retries(3));
    hub.submit(job("cloud", ofMinutes(70), 0).require("node", "hub").retries(3));
    fleet.time.runFor(ofSeconds(1));

    Runnable heal = fleet.isolate(hub);
    fleet.time.runFor(ofHours(1));
    a.submit(job("meanwhile", ofSeconds(1), 0).copies(2));
    heal.run();
    fleet.settle(ofMinutes(20));

    assertThat(Stream.of(a, b, c, hub))
        .allMatch(
            node -> node.notes().under(RunOwners.TAKEN).isEmpty() && node.copies().copies() == 2);
    assertThat(Stream.of("north", "cloud", "meanwhile"))
        .allMatch(id -> fleet.starts(id).size() == 1);
    assertThat(hub.job("cloud")).returns("hub", Job::home).returns(JobState.SUCCEEDED, Job::state);
  }

  @Test
  void theCoordinatorIsTheThirdVoterOfASiteOfTwo() {
    SimNode home = startInSouth("s1");
    SimNode standby = startInSouth("s2");
    fleet.introduce();
    fleet.time.runFor(ofSeconds(5));
    home.submit(job("j", ofSeconds(30), 0).require("node", "s2"));
    fleet.time.runFor(ofSeconds(1));

    destroy(home);

    awaitSuccess(standby, "j");
    assertThat(standby.notes().under(RunOwners.TAKEN))
        .singleElement()
        .returns(false, Takeover::stale);
  }

  @Test
  void aDeadStandbyHoldsItsHomeUpForSecondsAndIsReplaced() {
    b.crash();
    a.submit(job("j", ofSeconds(1), 0).require("node", "a"));

    await(() -> !fleet.starts("j").isEmpty(), ofSeconds(4));
    await(() -> a.copies().equals(new CopyStatus(2, "c", null)), ofSeconds(2));
  }

  @Test
  void aHomeThatStopsInGoodOrderIsWaitedFor() {
    a.submit(job("j", ofSeconds(30), 0).require("node", "c"));
    fleet.time.runFor(ofSeconds(1));
    a.await(
        (Reply<Boolean> done) ->
            a.core().shutDown(Duration.ZERO, Duration.ZERO, () -> done.ok(true)));
    a.crash();

    fleet.time.runFor(ofMinutes(5));
    a.start();

    awaitSuccess(a, "j");
    assertThat(b.stored("j")).isNull();
  }

  @Test
  void aHomeWithNeitherStandbyNorMajorityRunsNewJobsAndWaitsForTheOperator() {

    a.submit(job("parked", ofSeconds(30), 0).require("node", "a"));
    fleet.time.runFor(ofSeconds(2));
    b.crash();
    c.crash();
    fleet.time.runFor(ofMinutes(1));
    List<Integer> statuses = new ArrayList<>();
    a.submit(job("new", ofSeconds(1), 0).build(), statuses::add);
    a.submit(job("insists", ofSeconds(1), 0).copies(2).build(), statuses::add);
    a.submit(job("follows", ofSeconds(1), 0).after("parked").build(), statuses::add);

    awaitSuccess(a, "new");
    assertThat(statuses).containsExactlyInAnyOrder(202, 503, 503);
    assertThat(a.job("new").copies()).isOne();
    assertThat(a.job("parked").state().isFinal()).isFalse();
    assertThat(a.copies().note()).contains("edgewise takeover b");

    assertThat(a.takeOver("b").resumed()).containsExactly("a");
    awaitSuccess(a, "parked");
    assertThat(fleet.starts("parked")).hasSize(1);
  }

  @Test
  void aGraphAndAnArrayWhoseIdsAreTakenGoOnUnderOthers() {
    fleet.allowNamesakes();
    for (String id : List.of("first", "tasks", "last")) {
      b.submit(job(id, ofMillis(1), 1));
    }
    a.submit(job("first", ofMillis(1), 0).output("out"));
    fleet.time.runFor(ofSeconds(2));
    a.submit(job("tasks", ofSeconds(4), 0).array("0-5").parallel(1).retries(1).output("out"));
    fleet.time.runFor(ofSeconds(1));
    a.submit(
        job("last", ofMillis(1), 0).after("first").input(JobInput.outputOf("all", "tasks", "out")));
    fleet.time.runFor(ofSeconds(9));

    destroy(a);

    awaitSuccess(b, "last@a", "first@a", "tasks@a", "tasks@a.0", "tasks@a.5");
    assertThat(b.job("tasks@a").tasks()).isEqualTo(Map.of("succeeded", 6L));
    assertThat(fleet.starts("last@a").get(0).inputs()).hasSize(6);
    assertThat(b.job("last").state()).isEqualTo(JobState.FAILED);
  }

  @Test
  void aChangeThatIsLargerThanABatchArrivesWhole() {
    fleet.checksPromises = false;
    for (int number = 0; number < 40; number++) {
      a.submit(
          job("j" + number, ofMillis(1), 0)
              .require("kind", "rare")
              .env("FILL", "x".repeat(50_000)));
    }
    fleet.time.runFor(ofSeconds(2));

    destroy(a);
    await(() -> b.stored("j39") != null && b.copies().copies() == 2, ofSeconds(30));
    SimNode d = start("d");
    fleet.time.runFor(ofSeconds(5));
    assertThat(b.copies().standby()).isEqualTo("c");
    destroy(b);

    await(() -> c.stored("j39") != null, ofSeconds(30));
    assertThat(IntStream.range(0, 40))
        .allMatch(
            number -> c.stored("j" + number).history().homesBefore().equals(List.of("a", "b")));
    assertThat(d.stored("j0")).isNull();
  }

  @Test
  void whatRetentionDropsIsDroppedFromTheCopy() {
    fleet.checksPromises = false;
    a.submit(job("old", ofMillis(1), 0));
    awaitSuccess(a, "old");
    a.dropFinishedJobs();
    a.submit(job("new", ofMillis(1), 0));
    awaitSuccess(a, "new");

    destroy(a);

    awaitSuccess(b, "new");
    assertThat(b.stored("old")).isNull();
  }

  @Test
  void aJobThatWasResentToTheSuccessorIsNotRunAgainByItsFirstHome() {
    JobSpec resent = job("resent", ofSeconds(1), 0).build();
    fleet.allowNamesakes();
    Runnable heal = fleet.isolate(a);
    a.submit(resent, unheard -> {});
    a.submit(job("kept", ofSeconds(1), 0).build(), unheard -> {});
    fleet.time.runFor(ofSeconds(1));
    a.crash();
    fleet.time.runFor(ofSeconds(30));
    b.submit(resent.toBuilder());
    awaitSuccess(b, "resent");

    heal.run();
    a.start();

    awaitSuccess(a, "kept");
    assertThat(a.stored("resent").history().stage()).isEqualTo(new Stage.Moved("b"));
    assertThat(fleet.starts("resent")).hasSize(1);
  }

  @Test
  void aHomeThatOutlivesItsSuccessorBeforeHandingInGetsItsJobsBackAsTheyStood() {
    SimNode home = startInSouth("s1");
    SimNode successor = startInSouth("s2");
    fleet.introduce();
    fleet.time.runFor(ofSeconds(5));
    home.submit(job("running", ofMinutes(2), 0).require("node", "c").preemptible(false));
    home.submit(job("tasks", ofSeconds(2), 0).array("0-19").parallel(1).require("node", "b"));
    fleet.time.runFor(ofSeconds(1));
    home.crash();
    await(() -> successor.stored("tasks.2") != null, ofMinutes(1));
    home.start();
    await(() -> successor.copies().copies() == 2, ofMinutes(1));
    assertThat(home.copies().note()).contains("has parked");

    successor.crash();

    await(() -> !home.notes().under(RunOwners.TAKEN).isEmpty(), ofMinutes(1));
    awaitSuccess(home, "running", "tasks");
    successor.start();
    fleet.settle(ofMinutes(2));
    assertThat(Stream.of("running", "tasks.0", "tasks.2", "tasks.19"))
        .allMatch(id -> fleet.starts(id).size() == 1);
    assertThat(Stream.of(home, successor)).allMatch(node -> node.copies().note() == null);
  }

  /** Drains {@code b}, whose heir {@code a} takes a job, and loses the answer that says so. */
  private void handOverWithoutAnswer(String id) {
    b.submit(job(id, ofSeconds(1), 0).require("node", "absent").retries(1));
    fleet.time.runFor(ofSeconds(1));
    // If a heard of the drain before the first batch, it would choose another standby.
    Runnable reconnect = fleet.network.cut("b", "a");
    assertThat(b.drain().heir()).isEqualTo("a");
    fleet.time.runFor(ofMillis(195));
    reconnect.run();
    await(() -> b.hasCopyOf(id), ofSeconds(1));
    Runnable heal = fleet.network.cut("a", "b");
    fleet.time.runFor(ofMillis(5));
    heal.run();
    assertThat(b.stored(id).history().stage()).isEqualTo(new Stage.Leaving("a"));
  }

  @Test
  void aJobThatComesBackFromAnHeirWhoseAnswerWasLostKeepsItsId() {
    handOverWithoutAnswer("j");

    destroy(a);
    await(() -> c.stored("j") != null, ofMinutes(1));

    assertThat(c.stored("j").history().homesBefore()).containsExactly("b", "a", "b");
    assertThat(b.stored("j@a")).isNull();
  }

  @Test
  void aJobThatEndedAtAnHeirWhoseAnswerWasLostKeepsItsEnding() {
    handOverWithoutAnswer("j");
    a.cancel("j");
    await(() -> a.stored("j").history().isOver(), ofSeconds(1));

    destroy(a);
    await(() -> c.stored("j") != null, ofMinutes(1));

    assertThat(c.job("j").state()).isEqualTo(JobState.CANCELLED);
    assertThat(b.core().unfinishedJobs()).isZero();
  }

  @Test
  void aParkedJobThatComesBackFromItsHeirIsTakenUpOnce() {
    handOverWithoutAnswer("j");
    destroy(a);
    c.crash();
    b.crash();
    b.start();
    fleet.time.runFor(ofSeconds(10));

    b.takeOver("a");
    c.start();
    await(() -> b.copies().copies() == 2, ofMinutes(1));

    assertThat(b.core().unfinishedJobs()).isOne();
    assertThat(b.stored("j").history().homesBefore()).containsExactly("b", "a");
  }

  @Test
  void aStandbyWhoseHeapIsTooSmallSaysSoAndTakesOverWhenItIsLarger() {
    Copies.Settings usual = b.settings.copies;
    b.crash();
    b.settings.copies = new Copies.Settings(2, usual.takeOverAfter(), usual.waitForRestart(), 100);
    b.start();
    fleet.time.runFor(ofSeconds(3));
    a.submit(job("j", ofMinutes(1), 0).require("node", "c"));
    fleet.time.runFor(ofSeconds(1));
    destroy(a);
    fleet.time.runFor(ofSeconds(30));
    assertThat(b.copies().note()).contains("is taking over a, but its heap is too small");

    b.crash();
    b.settings.copies = usual;
    b.start();

    awaitSuccess(b, "j");
    assertThat(b.notes().under(RetentionHold.TOPIC)).isEmpty();
  }

  @Test
  void aNodeThatIsUpIsNotTakenOver() {
    assertThatThrownBy(() -> c.takeOver("a")).hasMessageContaining("a is up");
    assertThatThrownBy(() -> c.takeOver("nobody"))
        .hasMessageContaining("no node in reach holds a copy");
  }
}
