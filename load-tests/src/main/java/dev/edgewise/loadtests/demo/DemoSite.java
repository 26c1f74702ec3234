package dev.edgewise.loadtests.demo;

import dev.edgewise.loadtests.fleet.LocalFleet;
import java.util.List;

/**
 * The demo's nodes. The live fleet and the model that bounds it are both made from these figures.
 */
final class DemoSite {
  /** A node with one slot. */
  record Node(String name, double speed) {}

  static final List<Node> NODES =
      List.of(new Node("slow", 0.7), new Node("medium", 1.0), new Node("fast", 1.4));

  static final long LINK_DELAY_MS = 5;
  static final double FAIRNESS = 0.05;

  private DemoSite() {}

  static double capacity() {
    return NODES.stream().mapToDouble(Node::speed).sum();
  }

  static List<LocalFleet.Member> members() {
    return NODES.stream().map(node -> new LocalFleet.Member(node.name(), config(node))).toList();
  }

  private static String config(Node node) {
    return """
        slots: 1
        speed: %s
        fairness: %s
        emulatedLinkDelay: %sms
        commands: false
        timeouts: {shutdown: 0s}
        """
        .formatted(node.speed(), FAIRNESS, LINK_DELAY_MS);
  }
}
