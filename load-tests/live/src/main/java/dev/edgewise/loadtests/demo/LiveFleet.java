package dev.edgewise.loadtests.demo;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.loadtests.fleet.Forwarder;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.fleet.NodeProcess;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/** The demo's running nodes, a client of each, and the one link between their sites. */
final class LiveFleet {
  private final Forwarder link;
  private final NodeProcess coordinator;
  private final List<NodeProcess> nodes = new ArrayList<>();
  private final List<EdgewiseClient> homes = new ArrayList<>();

  /**
   * Sets the fleet up as an operator would: a coordinator, invitations, and nodes that use them.
   */
  LiveFleet(LocalFleet processes, Vertx vertx, String commonSettings)
      throws IOException, InterruptedException {
    link = new Forwarder(vertx);
    coordinator =
        processes.startCoordinator(
            DemoSite.COORDINATOR.member(
                commonSettings
                    + "linkPort: 0\nadvertise: '"
                    + link.address()
                    + "'\n"
                    + CloudBurst.SETTINGS));
    mend();
    List<LocalFleet.Member> invited = new ArrayList<>();
    for (DemoSite.Node node : DemoSite.NODES) {
      if (!node.equals(DemoSite.COORDINATOR)) {
        invited.add(
            node.member(commonSettings + "outboundOnly: true\ninvitation: " + invite(node.site())));
      }
    }
    nodes.addAll(processes.start(invited));
    nodes.add(DemoSite.NODES.indexOf(DemoSite.COORDINATOR), coordinator);
    for (NodeProcess node : nodes) {
      homes.add(EdgewiseClient.connect(vertx, node.url(), processes.token()).await());
    }
  }

  private String invite(String site) {
    Admin.InvitationRequest request = new Admin.InvitationRequest(site, null, null);
    return coordinator
        .api()
        .post("/v1/fleet/invitations", request, Admin.NewInvitation.class)
        .invitation();
  }

  NodeProcess coordinator() {
    return coordinator;
  }

  /** Returns them in the order of {@link DemoSite#NODES}. */
  List<EdgewiseClient> homes() {
    return homes;
  }

  void cut() {
    link.cut();
  }

  void mend() {
    link.connectTo(coordinator.linkPort());
  }

  /** Each policy starts from the same state: every node idle, and known to be so by the others. */
  void switchTo(Policy policy) throws IOException, InterruptedException {
    awaitView(
        "see an idle fleet", (viewer, seen) -> seen.queued() + seen.running() + seen.paused() == 0);
    for (NodeProcess node : nodes) {
      node.api().put("/v1/node/policy", Map.of("policy", policy.label()), NodeInfo.class);
    }
  }

  /** Waits until what each node sees of each passes the test. */
  void awaitView(String goal, BiPredicate<DemoSite.Node, NodeInfo> test)
      throws IOException, InterruptedException {
    for (NodeProcess node : nodes) {
      DemoSite.Node viewer = DemoSite.named(node.name());
      node.await(
          goal,
          () -> node.api().nodes().items().stream().allMatch(seen -> test.test(viewer, seen)));
    }
  }
}
