package dev.edgewise.node.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.cloud.GetSpend;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.journal.Notes;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The cloud's books and machines as they pass to a standby. The tests hand over the notes. */
class CoordinatorRoleTest {
  private static final Duration LONG = Duration.ofMinutes(20);

  private SimFleet fleet;
  private SimNode hub;
  private SimNode spare;
  private SimNode edge;

  private void start(long seed, String budget) {
    fleet = new SimFleet(seed);
    fleet.cloud.budget = new BigDecimal(budget);
    fleet.cloud.standbys.add("spare");
    hub = start("hub", true);
    spare = start("spare", true);
    edge = start("edge", false);
  }

  private SimNode start(String name, boolean holdsKey) {
    return fleet.start(
        name,
        settings -> {
          settings.slots = 0;
          settings.coordinator = "hub";
          settings.cloudTiers = holdsKey;
        });
  }

  @Test
  void machineAndItsJobGoOnAndAreBilledOnce() {
    start(1, "1000");
    edge.submit(job("j", "machines", 100));
    pass(30);

    hub.crash();
    pass(6);
    inherit(hub.notes());
    comeBack();
    fleet.settle(LONG);

    assertThat(edge.job("j").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(fleet.starts("j")).hasSize(1);
    assertThat(fleet.cloud.machinesStarted()).isOne();
    assertThat(spare.spent("machines")).isBetween(0.100, 0.135);
  }

  @ParameterizedTest
  @ValueSource(strings = {"machines", "tasks"})
  void budgetDoesNotStartAfresh(String tier) {
    start(1, "0.05");
    edge.submit(job("j", tier, 1_000));
    pass(120);

    hub.crash();
    inherit(hub.notes());
    edge.submit(job("next", tier, 1));
    pass(30);

    assertThat(edge.job("next").reason()).contains("budget");
    assertThat(spare.spent(tier)).isBetween(0.049, 0.05);
  }

  @Test
  void taskIsEndedAndItsJobIsRetriedUnderTheSuccessor() {
    start(1, "1000");
    edge.submit(job("j", "tasks", 100).retries(1));
    pass(10);

    hub.crash();
    pass(6);
    inherit(hub.notes());
    pass(5);
    assertThat(fleet.starts("j")).hasSize(2);
    assertThat(spare.ask("spare", new GetSpend(null, 1)).machines()).hasSize(1);
    pass(110);

    assertThat(edge.job("j")).returns(JobState.SUCCEEDED, Job::state).returns(2, Job::attempt);
    assertThat(fleet.cloud.isEmpty()).isTrue();
  }

  @Test
  void machineThatTheCopyLacksIsReleased() {
    start(1, "1000");
    edge.submit(job("earlier", "tasks", 1));
    pass(10);
    Notes behind = hub.notes();
    edge.submit(job("j", "machines", 1_000));
    pass(10);

    hub.crash();
    inherit(behind);
    pass(2);

    assertThat(fleet.cloud.machinesStarted()).isOne();
    assertThat(fleet.cloud.isEmpty()).isTrue();
  }

  @Test
  void standbyWithNoCopyGoesOnFromWhatItFetched() {
    start(1, "1000");
    edge.submit(job("j", "machines", 60));
    pass(8);

    hub.crash();
    inherit(new Notes(List.of()));
    pass(120);

    assertThat(edge.job("j").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(spare.spent("machines")).isBetween(0.060, 0.095);
    assertThat(fleet.cloud.isEmpty()).isTrue();
  }

  @Test
  void gangIsEndedAtOnceAndRetriedUnderTheSuccessor() {
    start(1, "1000");
    fleet.start("left", settings -> settings.coordinator = "hub");
    fleet.start("right", settings -> settings.coordinator = "hub");
    fleet.nodes().forEach(node -> node.settings.cellsGovern = true);
    edge.submit(SimDriver.job("g", Duration.ofSeconds(20), 0).workers(2).retries(1));
    pass(5);

    hub.crash();
    pass(6);
    inherit(hub.notes());
    pass(5);
    assertThat(fleet.starts("g")).hasSize(4);
    pass(30);

    assertThat(edge.job("g")).returns(JobState.SUCCEEDED, Job::state).returns(2, Job::attempt);
  }

  @Test
  void oldCoordinatorThatStartsAgainLeavesItsSuccessorsMachineAlone() {
    start(1, "1000");
    edge.submit(job("j", "machines", 200));
    pass(8);
    hub.crash();
    inherit(hub.notes());
    pass(100);

    hub.start();
    pass(30);
    comeBack();
    fleet.settle(LONG);

    assertThat(edge.job("j").state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void coordinatorInDoubtRentsNothingUntilItKnows() {
    start(1, "1000");
    doubt(hub, true);
    edge.submit(job("j", "machines", 1));
    pass(30);
    assertThat(fleet.cloud.machinesStarted()).isZero();
    assertThat(edge.job("j").reason()).contains("whether its standby has taken over");

    doubt(hub, false);
    fleet.settle(LONG);

    assertThat(edge.job("j").state()).isEqualTo(JobState.SUCCEEDED);
  }

  /** The copy may be behind, the old one may live on for a while, and the successor may crash. */
  @ParameterizedTest
  @MethodSource("seeds")
  void nothingStaysRentedWheneverTheTakeoverComes(long seed) {
    start(seed, "1000");
    Random random = fleet.random;
    fleet.cloud.failureRate = 0.1;
    Notes copy = hub.notes();
    int jobs = 1 + random.nextInt(8);
    for (int n = 0; n < jobs; n++) {
      edge.submit(
          job("j" + n, random.nextBoolean() ? "machines" : "tasks", 1 + random.nextInt(40))
              .retries(random.nextInt(3)));
      fleet.time.runFor(Duration.ofMillis(random.nextInt(6_000)));
      copy = random.nextInt(3) > 0 ? hub.notes() : copy;
    }

    Runnable heal = fleet.isolate(hub);
    if (random.nextBoolean()) {
      hub.crash();
    }
    pass(random.nextInt(10));
    if (random.nextBoolean()) {
      Notes given = copy;
      spare.loop.run(() -> fleet.cloud.duties(spare).inherit("hub", given, Reply.ignored()));
      fleet.time.runFor(Duration.ofNanos(random.nextInt(1_000_000)));
      spare.crash();
      spare.start();
    }
    inherit(copy);
    pass(random.nextInt(60));
    heal.run();
    comeBack();
    fleet.settle(LONG);

    assertThat(fleet.cloud.duties(spare).canPassTo("hub")).isTrue();
    assertThat(fleet.cloud.duties(hub).canPassTo("spare")).isFalse();
    assertThat(IntStream.range(0, jobs).mapToObj(n -> edge.job("j" + n).state()))
        .allMatch(JobState::isFinal);
  }

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 15));
  }

  private void inherit(Notes notes) {
    spare.<Boolean>await(done -> fleet.cloud.duties(spare).inherit("hub", notes, done));
  }

  private void comeBack() {
    fleet.cloud.tell(hub, "spare");
    if (!hub.isUp()) {
      hub.start();
    }
    pass(1);
  }

  private void doubt(SimNode node, boolean inDoubt) {
    node.loop.run(() -> fleet.cloud.duties(node).inDoubt(inDoubt));
  }

  private void pass(int seconds) {
    fleet.time.runFor(Duration.ofSeconds(seconds));
  }

  private static JobSpec.Builder job(String id, String tier, int seconds) {
    return SimDriver.job(id, Duration.ofSeconds(seconds), 0).require("tier", tier);
  }
}
