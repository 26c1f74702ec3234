package dev.edgewise.node.core.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.FunctionInfo;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimInstances;
import dev.edgewise.node.core.simulation.SimInstances.Act;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.Queries;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** How one node grows, shrinks and replaces instances, in simulated time. */
class InstancesTest extends FunctionScenario {
  private SimNode node;

  private void start(Consumer<SimNode.Settings> configure) {
    node = fleet.start("a", configure);
  }

  @Test
  void coldCallsShareOneStartAndHoldNoSlotMeanwhile() {
    start(settings -> settings.slots = 1);
    deploy(node, "f", draft -> draft.idleTimeout = Duration.ofSeconds(5));
    fleet.time.runFor(NOTICED);
    assertThat(node.instances().names()).isEmpty();

    List<String> ids = stream(node, "f", Duration.ofMillis(50), Duration.ofSeconds(4), WORK);
    fleet.time.runFor(Duration.ofMillis(500));
    assertThat(node.whereIs(ids.get(0)))
        .isEqualTo("waiting on a for an instance of its function to start");
    assertThat(response(run(node, SimDriver.job("job", WORK, 0))))
        .isLessThan(Duration.ofMillis(100));
    fleet.time.runFor(Duration.ofSeconds(4));

    assertThat(node.instances().startTimes()).hasSize(2);
    assertThat(node.job(ids.get(0)).runTime()).isEqualTo(WORK);
    assertThat(response(node.job(ids.get(ids.size() - 1)))).isLessThan(Duration.ofMillis(50));
  }

  @Test
  void instancesGrowWithDemandAndShrinkToTheMinimum() {
    start(settings -> settings.slots = 8);
    deploy(
        node,
        "f",
        draft -> {
          draft.minimum = 2;
          draft.idleTimeout = Duration.ofSeconds(10);
        });

    stream(node, "f", Duration.ofMillis(100), Duration.ofSeconds(12), Duration.ofSeconds(1));
    fleet.time.runFor(Duration.ofSeconds(12));
    assertThat(node.instances().names()).hasSize(8);

    fleet.time.runFor(Duration.ofMinutes(1));
    assertThat(node.instances().names()).hasSize(2);
  }

  @Test
  void shortBurstTakesTheBusyInstanceAndStartsOnlyOneMore() {
    start(settings -> settings.slots = 16);
    deploy(node, "f");

    List<String> ids = stream(node, "f", Duration.ofNanos(1_000), Duration.ofNanos(16_000), WORK);
    fleet.time.runFor(NOTICED);

    assertThat(ids).map(node::job).allMatch(job -> response(job).toMillis() < 1_000);
    assertThat(node.instances().names()).hasSize(2);
  }

  @Test
  void underTheLimitTheInstanceThatIsCheapToStartAgainGoes() {
    start(settings -> settings.warmBytes = 250);
    deploy(node, "slow", draft -> measured(draft, Duration.ofSeconds(9)));
    deploy(node, "quick", draft -> measured(draft, Duration.ofMillis(100)));
    run(node, call("slow"));
    run(node, call("quick"));

    deploy(node, "third", draft -> draft.memory = 100L);

    assertThat(node.instances().names()).containsExactly("slow@1", "third@1");
  }

  private static void measured(SimInstances.Draft draft, Duration start) {
    draft.measuredBytes = 100;
    draft.start = start;
  }

  @Test
  void jobTakesTheMemoryOfAnIdleInstanceAndTheMinimumReturnsAfterIt() {
    start(settings -> settings.slots = 2);
    deploy(
        node,
        "f",
        draft -> {
          draft.memory = 600L;
          draft.minimum = 1;
        });
    fleet.time.runFor(NOTICED);

    node.submit(SimDriver.job("large", Duration.ofSeconds(10), 0).memory(new ByteSize(900)));
    fleet.time.runFor(Duration.ofSeconds(5));
    assertThat(node.job("large").state()).isEqualTo(JobState.RUNNING);
    assertThat(node.instances().names()).isEmpty();

    assertThat(run(node, call("f")).startedAt()).isAfter(node.job("large").finishedAt());
    assertThat(node.instances().names()).containsExactly("f@1");
  }

  @Test
  void jobTakesTheMemoryOfAnInstanceWhoseCallHasGone() {
    start(settings -> settings.slots = 2);
    deploy(node, "f", draft -> draft.memory = 600L);
    node.submit(call("f", Duration.ofSeconds(1), Act.ANSWER));
    node.submit(SimDriver.job("first", Duration.ofSeconds(1), 0).memory(new ByteSize(900)));
    fleet.time.runFor(Duration.ofMillis(1_500));
    node.submit(call("f").deadline(Duration.ofSeconds(1)));
    fleet.time.runFor(Duration.ofMillis(1_200));
    assertThat(node.instances().names()).containsExactly("f@1");

    run(node, SimDriver.job("second", WORK, 0).memory(new ByteSize(900)));

    assertThat(node.instances().names()).isEmpty();
  }

  @Test
  void jobTakesAnEmptyGpuFirstAndAGangTakesTheInstancesToo() {
    start(settings -> settings.gpus = List.of(3, 5));
    deploy(node, "f", draft -> draft.gpus = 1);

    run(node, SimDriver.job("one", WORK, 0).gpus(1));
    assertThat(fleet.starts("one").get(0).gpus()).containsExactly(5);
    assertThat(fleet.starts(run(node, call("f")).id()).get(0).gpus()).containsExactly(3);
    assertThat(node.instances().startTimes()).hasSize(1);

    assertThat(run(node, SimDriver.job("gang", WORK, 0).workers(2).gpus(1)).state())
        .isEqualTo(JobState.SUCCEEDED);
    assertThat(node.instances().names()).isEmpty();
  }

  @Test
  void versionsThatShareOneGpuHandOverUnderLoadAndABrokenOneGivesItBack() {
    start(settings -> settings.gpus = List.of(0));
    deploy(node, "f", draft -> draft.gpus = 1);
    List<String> ids =
        stream(node, "f", Duration.ofMillis(20), Duration.ofSeconds(30), Duration.ofMillis(15));
    fleet.time.runFor(Duration.ofSeconds(1));

    deploy(node, "f", draft -> draft.gpus = 1);
    fleet.time.runFor(Duration.ofSeconds(8));
    assertThat(node.instances().names()).containsExactly("f@2");
    for (int tries = 0; tries < 2; tries++) {
      assertThatThrownBy(
              () ->
                  deploy(
                      node,
                      "f",
                      draft -> {
                        draft.gpus = 1;
                        draft.brokenOn = "a";
                      }))
          .hasMessageContaining("version 2 goes on serving");
      fleet.time.runFor(Duration.ofSeconds(4));
    }
    fleet.time.runFor(Duration.ofMinutes(1));

    assertThat(ids).map(node::job).allMatch(job -> job.state() == JobState.SUCCEEDED);
    assertThat(node.instances().names()).containsExactly("f@2");
  }

  @Test
  void crashFailsOnlyItsOwnCall() {
    start(settings -> settings.slots = 1);
    deploy(node, "f");

    node.submit(call("f", WORK, Act.CRASH));
    node.submit(call("f"));
    node.submit(call("f", WORK, Act.REFUSE));
    node.submit(call("f"));
    fleet.time.runFor(NOTICED);

    assertThat(Stream.of("c1", "c2", "c3", "c4").map(id -> node.job(id).state()))
        .containsExactly(JobState.FAILED, JobState.SUCCEEDED, JobState.FAILED, JobState.SUCCEEDED);
    assertThat(node.instances().startTimes()).hasSize(2);
  }

  @Test
  void hangTimesOutAndItsInstanceIsReplaced() {
    start(settings -> settings.slots = 1);
    deploy(node, "f");

    Job hung = run(node, call("f", WORK, Act.HANG));

    assertThat(hung.state()).isEqualTo(JobState.TIMED_OUT);
    assertThat(hung.reason()).contains("timeout of 20s");
    assertThat(run(node, call("f")).state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void hungCallDoesNotHoldUpTheNextThoughWarmMemoryIsFull() {
    start(
        settings -> {
          settings.slots = 2;
          settings.warmBytes = 500;
        });
    deploy(node, "f", draft -> draft.memory = 400L);

    node.submit(call("f", WORK, Act.HANG));

    assertThat(response(run(node, call("f")))).isLessThan(Duration.ofSeconds(3));
  }

  @Test
  void oneCallersShortTimeoutsCauseNoBackOff() {
    start(settings -> settings.slots = 1);
    deploy(node, "f", draft -> draft.start = WORK);

    IntStream.range(0, 10).forEach(each -> run(node, call("f").timeout(Duration.ofMillis(1))));

    assertThat(response(run(node, call("f")))).isLessThan(Duration.ofMillis(100));
  }

  @Test
  void oneTenantsMinimumDoesNotKeepAnotherCold() {
    start(settings -> settings.warmBytes = 500);
    SimInstances.Draft greedy = new SimInstances.Draft();
    greedy.memory = 500L;
    greedy.minimum = 1;
    node.<FunctionInfo.Deployed>await(
        reply -> node.core().functions().deploy("lab", "large", greedy.spec(), reply));
    fleet.time.runFor(NOTICED);

    assertThat(deploy(node, "f", draft -> draft.memory = 50L).startedOn()).containsExactly("a");
    fleet.time.runFor(Duration.ofMinutes(1));

    assertThat(response(run(node, call("f")))).isLessThan(Duration.ofMillis(100));
  }

  @Test
  void versionsThatWereNeverTriedDoNotPushOutTheOneThatWorked() {
    start(settings -> settings.slots = 2);
    deploy(node, "f", draft -> draft.memory = 600L);
    node.submit(SimDriver.job("large", Duration.ofSeconds(40), 0).memory(new ByteSize(900)));
    fleet.time.runFor(Duration.ofSeconds(1));
    for (int tries = 0; tries < 2; tries++) {
      assertThat(
              deploy(
                      node,
                      "f",
                      draft -> {
                        draft.memory = 600L;
                        draft.brokenOn = "a";
                      })
                  .startedOn())
          .isEmpty();
    }

    node.crash();
    node.start();

    assertThat(versionThatServed(run(node, call("f")).id())).isEqualTo("1");
  }

  @Test
  void loopOfCrashesBacksOffAndLeavesTheSlotToOthers() {
    start(settings -> settings.slots = 1);
    deploy(node, "bad", draft -> draft.start = WORK);
    deploy(node, "good");
    IntStream.range(0, 12).forEach(each -> node.submit(call("bad", WORK, Act.CRASH)));
    List<String> good = stream(node, "good", Duration.ofMillis(500), Duration.ofMinutes(1), WORK);
    fleet.time.runFor(Duration.ofMinutes(3));

    List<Long> starts = node.instances().startTimes();
    assertThat(starts.get(starts.size() - 1) - starts.get(starts.size() - 2))
        .isBetween(30_000_000L, 31_000_000L);
    assertThat(starts.get(4) - starts.get(3)).isLessThan(1_000_000);
    assertThat(good).map(node::job).allMatch(job -> response(job).toMillis() < 300);
  }

  @Test
  void callPastItsDeadlineIsDroppedAndNotRetriedButOneThatHasStartedFinishes() {
    start(settings -> settings.slots = 1);
    deploy(node, "f");
    Duration deadline = Duration.ofMillis(500);

    node.submit(call("f", Duration.ofSeconds(1), Act.ANSWER).deadline(deadline));
    Job dropped = run(node, call("f").deadline(deadline).retries(3));

    assertThat(dropped.state()).isEqualTo(JobState.TIMED_OUT);
    assertThat(dropped.reason()).isEqualTo("it had not started by its deadline of 500ms");
    assertThat(response(dropped)).isBetween(deadline, deadline.plusMillis(50));
    assertThat(finalJob(node, "c1").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(fleet.starts("c2")).isEmpty();
  }

  @Test
  void crashLosesOnlyTheNextFewOfABacklogOfBriefCalls() {
    start(settings -> settings.slots = 1);
    deploy(node, "f");
    Duration brief = Duration.ofMillis(2);
    IntStream.range(0, 20).forEach(each -> run(node, call("f", brief, Act.ANSWER)));
    List<String> ids = stream(node, "f", Duration.ofNanos(1_000), Duration.ofNanos(200_000), brief);
    fleet.time.runFor(Duration.ofMillis(100));

    node.crash();
    node.start();
    fleet.settle(LONG);

    assertThat(ids.stream().filter(id -> node.job(id).state() != JobState.SUCCEEDED))
        .hasSizeBetween(2, 20);
  }

  @Test
  void waivedCallIsAJobUntilARestartAndNeverOnTheDisk() {
    start(settings -> settings.slots = 1);
    deploy(node, "f");
    run(node, call("f"));
    JobSpec.Builder waived = call("f").journal(false);
    run(node, waived);
    run(node, call("f"));

    assertThat(node.job("c2")).isNull();
    assertThat(run(node, waived).state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(fleet.starts("c2")).hasSize(1);
    assertThat(node.ask("a", new Queries.ExplainJob("default", "c2")).quotes()).hasSize(1);
    assertThat(idsListed(10)).containsExactly("c3", "c2", "c1");
    assertThat(idsListed(2)).containsExactly("c3", "c2");

    node.crash();
    node.start();
    assertThat(idsListed(10)).containsExactly("c3", "c1");
  }

  private List<String> idsListed(int limit) {
    return node
        .ask("a", new Queries.ListJobs(new JobFilter(null, null, Long.MAX_VALUE, limit)))
        .jobs()
        .stream()
        .map(keyed -> keyed.job().id())
        .toList();
  }
}
