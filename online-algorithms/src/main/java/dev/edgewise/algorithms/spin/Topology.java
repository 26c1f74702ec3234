package dev.edgewise.algorithms.spin;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** Sites of nodes of devices. Devices count from 0, node after node in the order given. */
public final class Topology {
  /** A node may have no devices. */
  public record Node(String name, String site, int devices) {
    public Node {
      if (devices < 0) {
        throw new IllegalArgumentException("node %s has %d devices".formatted(name, devices));
      }
    }
  }

  /** Each worker takes {@code devicesEach} devices of one node, which {@code allowed} accepts. */
  public record Shape(int workers, int devicesEach, Predicate<Node> allowed) {
    public Shape {
      if (workers < 1 || devicesEach < 1) {
        throw new IllegalArgumentException("a gang needs a worker, and each worker a device");
      }
    }

    public Shape(int workers, int devicesEach) {
      this(workers, devicesEach, node -> true);
    }
  }

  private final List<Node> nodes;
  private final int[] firstDevice;
  private final int[] nodeOfDevice;
  private final int[] siteOfNode;
  private final int siteCount;

  public Topology(List<Node> nodes) {
    this.nodes = List.copyOf(nodes);
    firstDevice = new int[nodes.size() + 1];
    siteOfNode = new int[nodes.size()];
    nodeOfDevice = new int[nodes.stream().mapToInt(Node::devices).sum()];
    Map<String, Integer> sites = new HashMap<>();
    for (int node = 0; node < nodes.size(); node++) {
      firstDevice[node + 1] = firstDevice[node] + nodes.get(node).devices();
      Arrays.fill(nodeOfDevice, firstDevice[node], firstDevice[node + 1], node);
      siteOfNode[node] = sites.computeIfAbsent(nodes.get(node).site(), site -> sites.size());
    }
    siteCount = sites.size();
  }

  public int devices() {
    return nodeOfDevice.length;
  }

  Node nodeOf(int device) {
    return nodes.get(nodeOfDevice[device]);
  }

  /**
   * A gang of this shape, or none if it could not run even with every device free. In each of its
   * placements, worker k has the {@code devicesEach} devices from position k times that.
   *
   * @param estimates its run time at each span, as from {@link Slowdowns#estimates}; read once
   */
  public Optional<Gang> gang(String id, Shape shape, ToLongFunction<Span> estimates) {
    BitSet allowed = new BitSet();
    for (int node = 0; node < nodes.size(); node++) {
      allowed.set(firstDevice[node], firstDevice[node + 1], shape.allowed().test(nodes.get(node)));
    }
    return Optional.ofNullable(new Pool(this, shape, allowed).closestSpan())
        .map(closest -> new ShapedGang(id, this, shape, allowed, closest, estimates));
  }

  int nodeCount() {
    return nodes.size();
  }

  int siteCount() {
    return siteCount;
  }

  int nodeNumber(int device) {
    return nodeOfDevice[device];
  }

  int siteNumber(int node) {
    return siteOfNode[node];
  }

  int firstDevice(int node) {
    return firstDevice[node];
  }
}
