package dev.edgewise.node.core.function;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.FunctionInfo;
import dev.edgewise.api.internal.SecretInfo;
import dev.edgewise.api.internal.SecretValue;
import dev.edgewise.node.core.simulation.SimInstances;
import dev.edgewise.node.core.simulation.SimJobFiles;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.node.Protocol;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How definitions spread and change, in simulated time. */
class DeploymentsTest extends FunctionScenario {
  private final SimNode a = fleet.start("a", settings -> settings.slots = 2);
  private final SimNode b = fleet.start("b", settings -> settings.site = "far");

  @BeforeEach
  void meet() {
    fleet.introduce();
    fleet.time.runFor(Duration.ofSeconds(5));
  }

  @Test
  void versionIsTriedAtEachSiteAndListedEverywhere() {
    assertThat(deploy(a, "f").startedOn()).containsExactly("a", "b");

    FunctionInfo listed = list(b).items().get(0);
    assertThat(listed.version()).isOne();
    assertThat(listed.startTime()).isEqualTo(Duration.ofSeconds(2));
    assertThat(listed.instances())
        .extracting(FunctionInfo.Instance::node, FunctionInfo.Instance::state)
        .containsExactly(tuple("a", "idle"), tuple("b", "idle"));
  }

  @Test
  void siteThatIsCutOffAndRestartsGoesOnServing() {
    deploy(a, "f", draft -> draft.inputs = List.of(SimJobFiles.INPUT));
    fleet.isolate(b);
    b.crash();
    b.start();

    Job call = run(b, call("f"));

    assertThat(call.state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(call.result().asText()).isEqualTo("b#1");
    assertThat(b.core().objectsInUse()).contains(SimJobFiles.INPUT.sha256());
  }

  @Test
  void newVersionTakesOverUnderLoadWithoutFailingOrDelayingACall() {
    deploy(a, "f");
    List<String> ids = stream(a, "f", Duration.ofMillis(50), Duration.ofSeconds(6), WORK);
    fleet.time.runFor(Duration.ofSeconds(1));

    deploy(b, "f");
    String afterwards = run(a, call("f")).id();
    fleet.time.runFor(NOTICED);

    assertThat(ids)
        .map(a::job)
        .allMatch(job -> job.state() == JobState.SUCCEEDED && response(job).toMillis() < 200);
    assertThat(ids).map(this::versionThatServed).isSorted().contains("1", "2");
    assertThat(versionThatServed(afterwards)).isEqualTo("2");
    assertThat(a.instances().names()).containsOnly("f@2");
  }

  @Test
  void versionThatStartsNowhereIsRefusedWithItsOutput() {
    deploy(a, "f");

    assertThatThrownBy(() -> deploy(a, "f", draft -> draft.brokenOn = ".*"))
        .hasMessageContaining(
            "version 1 goes on serving: on a, an instance exited with code 3 before it listened")
        .hasMessageContaining("loading\nno such module");

    assertThat(versionThatServed(run(a, call("f")).id())).isEqualTo("1");
    assertThat(list(a).items().get(0).version()).isOne();
  }

  @Test
  void nodeWhereTheNewVersionWillNotStartServesTheOldOneAlsoAfterARestart() {
    deploy(a, "f");

    assertThat(deploy(a, "f", draft -> draft.brokenOn = "b").faults())
        .extracting(FunctionInfo.Fault::node)
        .containsExactly("b");

    assertThat(versionThatServed(run(b, call("f").stay(JobSpec.Stay.SITE)).id())).isEqualTo("1");
    b.crash();
    b.start();
    assertThat(versionThatServed(run(b, call("f").stay(JobSpec.Stay.SITE)).id())).isEqualTo("1");
    assertThat(list(b).items().get(0).faults())
        .extracting(FunctionInfo.Fault::version)
        .containsExactly(2);
  }

  @Test
  void versionNeverStartsOnANodeThatItExcludesAndCallsThereMoveOn() {
    deploy(a, "f");
    List<String> ids =
        stream(a, "f", Duration.ofMillis(50), Duration.ofSeconds(4), Duration.ofMillis(200));

    deploy(a, "f", draft -> draft.requires = Map.of("site", "far"));
    fleet.time.runFor(Duration.ofMinutes(1));

    assertThat(a.instances().names()).isEmpty();
    assertThat(ids)
        .map(a::job)
        .allMatch(
            job ->
                job.state() == JobState.SUCCEEDED
                    && (job.node().equals("b") || versionThatServed(job.id()).equals("1")));
  }

  @Test
  void versionThatNoNodeCouldRunDoesNotReplaceOneThatServes() {
    deploy(a, "f");

    assertThatThrownBy(() -> deploy(a, "f", draft -> draft.requires = Map.of("typo", "x")))
        .hasMessageContaining(
            "version 1 goes on serving: no node could run it; a lacks the label typo=x");
  }

  @Test
  void siteThatMissedADeploymentServesTheOldVersionAndThenCatchesUp() {
    deploy(a, "f");
    Runnable heal = fleet.isolate(b);
    fleet.time.runFor(NOTICED);

    assertThat(deploy(a, "f").unreachable()).containsExactly("b");
    deploy(a, "g");
    assertThat(versionThatServed(run(b, call("f")).id())).isEqualTo("1");

    heal.run();
    fleet.time.runFor(NOTICED);
    assertThat(b.instances().names()).containsExactlyInAnyOrder("f@2", "g@1");
  }

  @Test
  void deploymentsOnBothSidesOfACutEndInOneVersion() {
    Runnable heal = fleet.isolate(b);
    fleet.time.runFor(NOTICED);
    deploy(a, "f", draft -> draft.minimum = 1);
    deploy(b, "f", draft -> draft.minimum = 2);

    heal.run();
    fleet.time.runFor(NOTICED);

    assertThat(Stream.of(a, b))
        .allMatch(
            node ->
                list(node).items().get(0).spec().minInstances() == 2
                    && node.instances().names().size() == 2);
  }

  @Test
  void removalLetsARunningCallFinishAndDoesNotComeBack() {
    deploy(a, "f");
    Runnable heal = fleet.isolate(b);
    fleet.time.runFor(NOTICED);
    a.submit(call("f", Duration.ofSeconds(3), SimInstances.Act.ANSWER));
    fleet.time.runFor(Duration.ofSeconds(1));

    a.<FunctionInfo.Removed>await(reply -> a.core().functions().remove("default", "f", reply));
    heal.run();
    fleet.time.runFor(NOTICED);

    assertThat(a.job("c1").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(Stream.of(a, b)).allMatch(node -> node.instances().names().isEmpty());
    assertThatThrownBy(() -> run(b, call("f")))
        .hasMessageContaining("the tenant default has no function 'f'");
  }

  @Test
  void anotherTenantCannotCallIt() {
    deploy(a, "f");
    List<Integer> statuses = new ArrayList<>();

    a.submit("other", call("f").build(), statuses::add);
    fleet.time.runFor(NOTICED);

    assertThat(statuses).containsExactly(404);
  }

  @Test
  void instanceGetsItsSecretFromAnotherSite() {
    a.<SecretInfo.Changed>await(
        reply ->
            a.core().secrets().put("default", "db", SecretValue.of("one".getBytes(UTF_8)), reply));

    deploy(a, "f", draft -> draft.secrets = Map.of("DB", "db"));

    assertThat(fleet.starts(run(b, call("f").stay(JobSpec.Stay.SITE)).id()).get(0).env())
        .containsEntry("DB", "one");
    assertThatThrownBy(() -> deploy(a, "g", draft -> draft.secrets = Map.of("DB", "typo")))
        .hasMessageContaining("no secret 'typo'");
  }

  @Test
  void drainLeavesTheFunctionAndItsCallsWithTheHeir() {
    deploy(a, "f", draft -> draft.inputs = List.of(SimJobFiles.INPUT));
    String waived = run(a, call("f").journal(false)).id();

    for (int polls = 0; polls < 100 && !a.drain().done(); polls++) {
      fleet.time.runFor(Duration.ofMillis(500));
    }

    assertThat(a.drain().done()).isTrue();
    a.crash();
    assertThat(finalJob(b, waived).state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(run(b, call("f")).state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void nodeOfAnOlderReleaseGetsNeitherDefinitionsNorCalls() {
    Set<String> fields = new HashSet<>(Protocol.CURRENT.capabilities());
    fields.remove("function");
    SimNode old = fleet.start("old", settings -> settings.protocol = new Protocol(3, 2, fields));
    deploy(a, "f");

    Job call = run(a, call("f").require("node", "old").deadline(Duration.ofSeconds(5)));

    assertThat(call.state()).isEqualTo(JobState.TIMED_OUT);
    assertThat(old.instances().startTimes()).isEmpty();
  }
}
