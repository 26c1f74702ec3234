package dev.edgewise.cli.compatibility;

import static dev.edgewise.cli.compatibility.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A fleet of the release, upgraded one node at a time. While it is mixed, each node only has to
 * serve its own jobs: nothing here needs the two builds to understand each other.
 */
class UpgradeIT extends AgainstRelease {
  private static final String JOB =
      "{id: %s, command: %s, outputs: [out], requires: {node: %s}, retries: %d}";

  @ParameterizedTest(name = "coordinator first: {0}, {1}")
  @CsvSource({"true, STOP", "false, KILL"})
  void allJobsEndRightOnceEveryNodeIsUpgraded(boolean coordinatorFirst, Ending ending)
      throws Exception {
    String[] settings = {"slots: 3", "timeouts: {shutdown: 100ms}"};
    Node hub = rig.coordinator("hub", settings).start(rig.released);
    Node edge =
        rig.node("edge", settings).start(rig.released, "--invitation=" + hub.api.invite("north"));
    Node.awaitAllSeeAll(hub, edge);
    Node first = coordinatorFirst ? hub : edge;
    Node last = coordinatorFirst ? edge : hub;
    Gate early = new Gate(rig);
    Gate late = new Gate(rig);
    first.api.submit(JOB.formatted("ends-meanwhile", early.command(), last.name, 0));
    first.api.submit(JOB.formatted("cut-off-last", late.command(), last.name, 1));
    last.api.submit(JOB.formatted("cut-off-first", early.command(), first.name, 1));
    early.awaitStarts("ends-meanwhile", 1);
    late.awaitStarts("cut-off-last", 1);
    early.awaitStarts("cut-off-first", 1);

    ending.end(rig, first);
    first.start(rig.current);
    assertNeedsAnUpgrade(first, last);

    early.open();
    for (Node home : List.of(first, last)) {
      Node other = home == first ? last : first;
      home.api.submit(JOB.formatted("from-" + home.name, early.command(), other.name, 1));
    }
    eventually(() -> assertThat(last.api.get("/v1/node").path("running").asInt()).isOne());
    for (Node home : List.of(first, last)) {
      // The journal writes in order, so this also shows that the earlier results are on disk.
      home.api.submit(JOB.formatted("own-" + home.name, early.command(), home.name, 0));
      home.api.await("own-" + home.name, "succeeded");
    }

    assertThat(last.log()).doesNotContain("Exception");
    ending.end(rig, last);
    assertRejoins(first, last);
    late.open();

    assertSucceeds(first, "ends-meanwhile");
    assertSucceeds(first, "cut-off-last");
    assertSucceeds(last, "cut-off-first");
    for (Node home : List.of(first, last)) {
      assertSucceeds(home, "from-" + home.name);
      assertSucceeds(home, "own-" + home.name);
      assertThat(early.starts("from-" + home.name)).doesNotHaveDuplicates();
    }
    assertThat(early.starts("ends-meanwhile")).containsExactly("1");
    assertThat(late.starts("cut-off-last")).containsExactly("1", "2");
    assertThat(early.starts("cut-off-first")).containsExactly("1", "2");
  }

  @ParameterizedTest(name = "in a fleet: {0}")
  @ValueSource(booleans = {true, false})
  void aNodeOfTheSameSiteIsShownAsNeedingAnUpgrade(boolean inFleet) throws Exception {
    Node old = rig.node("old");
    Node fresh = rig.node("fresh");
    if (inFleet) {
      Node hub = rig.coordinator("hub").start(rig.released);
      old.start(rig.released, "--invitation=" + hub.api.invite("north"));
      fresh.start(rig.released, "--invitation=" + hub.api.invite("north"));
      Node.awaitAllSeeAll(hub, old, fresh);
      hub.stop();
      fresh.stop();
      fresh.start(rig.current);
    } else {
      fresh.start(rig.current, "--join=" + old.start(rig.released).clusterAddress());
    }

    assertNeedsAnUpgrade(fresh, old);
    assertThat(rig.verb(rig.current, fresh, "nodes")).contains("old needs an upgrade");
    assertThat(rig.verb(rig.released, fresh, "nodes")).containsPattern("old .* down");
    assertThat(old.log() + fresh.log()).doesNotContain("Exception");

    old.stop();
    assertRejoins(fresh, old, "--join=" + fresh.clusterAddress());
    fresh.api.submit("{id: after, handler: edgewise.echo, requires: {node: old}}");
    fresh.api.await("after", "succeeded");
  }

  @ParameterizedTest(name = "the coordinator is the older: {0}")
  @ValueSource(booleans = {true, false})
  void enrolmentAcrossReleasesSaysWhichEndNeedsAnUpgrade(boolean oldCoordinator) throws Exception {
    Node hub = rig.coordinator("hub").start(oldCoordinator ? rig.released : rig.current);
    String invitation = "--invitation=" + hub.api.invite("north");
    Node edge = rig.node("edge").launch(oldCoordinator ? rig.current : rig.released, invitation);

    assertThat(edge.becomesReady()).isFalse();
    assertThat(edge.log())
        .contains(
            (oldCoordinator ? "it" : "this node") + " runs an older release, and needs an upgrade");
    Node matching = rig.node("matching");
    matching.start(oldCoordinator ? rig.released : rig.current, invitation);
    Node.awaitAllSeeAll(hub, matching);
  }

  private static void assertNeedsAnUpgrade(Node upgraded, Node old) {
    eventually(
        () -> {
          assertThat(upgraded.api.get("/v1/nodes").path("items"))
              .filteredOn(node -> node.path("name").asText().equals(old.name))
              .map(node -> node.path("state").asText() + ": " + node.path("note").asText())
              .containsExactly("down: needs an upgrade");
          assertThat(upgraded.log()).contains(old.name + " needs an upgrade");
        });
  }

  private void assertRejoins(Node upgraded, Node old, String... flags) throws Exception {
    Node.awaitAllSeeAll(upgraded, old.start(rig.current, flags));
    assertThat(upgraded.api.text("/v1/nodes")).doesNotContain("needs an upgrade");
    assertThat(upgraded.log()).containsOnlyOnce(old.name + " needs an upgrade");
  }

  private static void assertSucceeds(Node home, String id) throws Exception {
    home.api.await(id, "succeeded");
    assertThat(home.api.text("/v1/jobs/" + id + "/logs")).isEqualTo(id + " passed\n");
    assertThat(home.api.text("/v1/jobs/" + id + "/outputs/out")).isEqualTo(id + " passed\n");
  }
}
