package dev.edgewise.loadtests.demo;

import dev.edgewise.loadtests.fleet.LocalFleet;
import java.util.List;

/**
 * The demo's nodes. The live fleet and the model that bounds it are both made from these figures.
 */
final class DemoSite {
  static final long LINK_DELAY_MS = 5;
  static final double FAIRNESS = 0.05;
  static final String FAR_SITE = "field";
  static final Node COORDINATOR = new Node("fast", "town", 1.4);
  static final List<Node> NODES =
      List.of(new Node("slow", FAR_SITE, 0.7), new Node("medium", FAR_SITE, 1.0), COORDINATOR);

  /** A node with one slot. */
  record Node(String name, String site, double speed) {
    LocalFleet.Member member(String moreSettings) {
      return new LocalFleet.Member(
          name,
          """
          site: %s
          slots: 1
          speed: %s
          fairness: %s
          emulatedLinkDelay: %sms
          timeouts: {shutdown: 0s}
          %s
          """
              .formatted(site, speed, FAIRNESS, LINK_DELAY_MS, moreSettings));
    }
  }

  private DemoSite() {}

  static Node named(String name) {
    return NODES.stream().filter(node -> node.name().equals(name)).findFirst().orElseThrow();
  }

  static boolean has(String name) {
    return NODES.stream().anyMatch(node -> node.name().equals(name));
  }

  static double capacity() {
    return NODES.stream().mapToDouble(Node::speed).sum();
  }
}
