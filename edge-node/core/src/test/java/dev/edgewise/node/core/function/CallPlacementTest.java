package dev.edgewise.node.core.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.job.Queries;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Where calls go, in simulated time. */
class CallPlacementTest extends FunctionScenario {
  private final SimNode a = fleet.start("a");
  private final SimNode b = fleet.start("b");

  @Test
  void callGoesToTheWarmNodeUntilTheTripsHaveCostAsMuchAsAStartAtHome() {
    fleet.network.delayMicros = 25_000;
    fleet.time.runFor(Duration.ofMinutes(1));
    deploy(a, "f");
    fleet.time.runFor(Duration.ofSeconds(1));

    List<String> ids = stream(b, "f", Duration.ofMillis(200), Duration.ofSeconds(20), WORK);
    fleet.time.runFor(Duration.ofSeconds(21));

    List<String> nodes = ids.stream().map(id -> b.job(id).node()).toList();
    assertThat(nodes).isSorted();
    // A start of 2 s is worth 40 trips of 50 ms, and 10 more calls come while it runs.
    assertThat(nodes.indexOf("b")).isBetween(35, 60);
    assertThat(ids).map(b::job).allMatch(job -> response(job).toMillis() < 150);
    assertThat(b.ask("b", new Queries.ExplainJob("default", ids.get(0))).quotes())
        .extracting(quote -> quote.node(), quote -> quote.upload().toSeconds())
        .containsExactly(tuple("a", 0L), tuple("b", 2L));
  }

  @Test
  void backlogOnTheWarmNodeWarmsAnother() {
    deploy(a, "f");

    List<String> ids =
        stream(a, "f", Duration.ofMillis(60), Duration.ofSeconds(20), Duration.ofMillis(100));
    fleet.time.runFor(Duration.ofSeconds(21));

    assertThat(b.instances().names()).containsExactly("f@1");
    assertThat(response(a.job(ids.get(ids.size() - 1)))).isLessThan(Duration.ofMillis(400));
  }

  @Test
  void minimumIsKeptForTheSiteAndMovesOffANodeThatDies() {
    deploy(
        a,
        "f",
        draft -> {
          draft.minimum = 1;
          draft.idleTimeout = Duration.ofSeconds(3);
        });
    fleet.time.runFor(NOTICED);
    SimNode keeper = a.instances().names().isEmpty() ? b : a;
    SimNode other = keeper.equals(a) ? b : a;
    assertThat(keeper.instances().names()).hasSize(1);
    assertThat(other.instances().names()).isEmpty();

    keeper.crash();
    fleet.time.runFor(NOTICED);

    assertThat(other.instances().names()).hasSize(1);
  }

  @Test
  void callWithoutRetriesMovesOnFromANodeWhereNoInstanceStarts() {
    deploy(
        a,
        "f",
        draft -> {
          draft.brokenOn = "b";
          draft.idleTimeout = Duration.ofSeconds(1);
        });
    fleet.time.runFor(NOTICED);

    Job call = run(b, call("f"));

    assertThat(call.reason()).isNull();
    assertThat(call.result().asText()).isEqualTo("a#1");
    assertThat(run(b, call("f").require("node", "b")).reason())
        .isEqualTo("an instance of 'f' on b exited with code 3 before it listened: no such module");
  }

  @Test
  void callsAcrossACutAreRetriedOrDroppedAsSoonAsItIsNoticed() {
    deploy(a, "f");
    fleet.time.runFor(Duration.ofSeconds(1));
    fleet.isolate(a);

    b.submit(call("f").retries(1));
    b.submit(call("f").deadline(Duration.ofSeconds(1)));
    fleet.time.runFor(Duration.ofSeconds(10));

    assertThat(b.job("c1").result().asText()).isEqualTo("b#2");
    assertThat(b.job("c2").state()).isEqualTo(JobState.TIMED_OUT);
  }

  @Test
  void offerThatALinkHeldUpPastTheDeadlineIsNotRun() {
    deploy(a, "f");
    fleet.time.runFor(Duration.ofSeconds(1));
    Runnable heal = fleet.isolate(a);

    b.submit(call("f").deadline(Duration.ofMillis(500)));
    fleet.time.runFor(Duration.ofSeconds(2));
    heal.run();

    assertThat(finalJob(b, "c1").reason()).contains("had not started by its deadline");
    assertThat(fleet.starts("c1")).isEmpty();
  }

  @Test
  void rentedMachineServesItAndAnotherSchedulerDoesNot() {
    SimNode hub =
        fleet.start(
            "hub",
            settings -> {
              settings.coordinator = "hub";
              settings.cloudTiers = true;
            });
    assertThat(deploy(a, "f", draft -> draft.requires = Map.of("tier", "machines")).startedOn())
        .isEmpty();
    deploy(a, "g");

    hub.submit(call("g").require("tier", "tasks"));

    assertThat(run(hub, call("f")).tier()).isEqualTo("machines");
    assertThat(hub.job("c1").reason()).contains("keeps no instances of functions");
  }

  @Test
  void callThatWouldGetAWholeDirectoryIsCancelledAndTheNodeStartsAgain() {
    SimNode home = fleet.start("home");
    deploy(home, "f");
    run(home, SimDriver.job("make", WORK, 0).output("dir-of-2"));
    JobSpec.Builder reader = JobSpec.function("f").input(JobInput.outputOf("make", "dir-of-2"));

    assertThat(List.of(run(home, reader.id("one")), run(home, reader.id("many").array("0-1"))))
        .extracting(Job::reason)
        .containsOnly(
            "it cannot take the files that it waited for: a call takes a payload, or one input to send in its place");
    home.crash();
    home.start();
    assertThat(home.core().unfinishedJobs()).isZero();
  }
}
