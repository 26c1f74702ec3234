package dev.edgewise.algorithms.spin;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Devices on offer to one shape of gang, counted so that it is known at once whether it fits. */
final class Pool {
  private final Topology topology;
  private final int workers;
  private final int devicesEach;
  private final BitSet devices = new BitSet();
  private final int[] devicesOnNode;
  // A seat is room for one worker.
  private final int[] seatsInSite;
  private int seats;
  private int nodesThatFit;
  private int sitesThatFit;

  Pool(Topology topology, Topology.Shape shape, BitSet initial) {
    this.topology = topology;
    this.workers = shape.workers();
    this.devicesEach = shape.devicesEach();
    this.devicesOnNode = new int[topology.nodeCount()];
    this.seatsInSite = new int[topology.siteCount()];
    for (int device = initial.nextSetBit(0); device >= 0; device = initial.nextSetBit(device + 1)) {
      add(device);
    }
  }

  void add(int device) {
    devices.set(device);
    count(topology.nodeNumber(device), 1);
  }

  @Nullable Span closestSpan() {
    if (seats < workers) {
      return null;
    }
    if (nodesThatFit > 0) {
      return Span.ONE_NODE;
    }
    return sitesThatFit > 0 ? Span.SEVERAL_NODES : Span.SEVERAL_SITES;
  }

  /** Removes one gang's devices, at the closest span, on few nodes, and sparing roomy ones. */
  DeviceSet take() {
    List<Integer> nodes = nodesToUse();
    int[] taken = new int[workers * devicesEach];
    int filled = 0;
    while (filled < taken.length) {
      int node = nodes.remove(nextNode(nodes, (taken.length - filled) / devicesEach));
      int until = Math.min(taken.length, filled + seatsOn(node) * devicesEach);
      for (; filled < until; filled++) {
        taken[filled] = devices.nextSetBit(topology.firstDevice(node));
        devices.clear(taken[filled]);
        count(node, -1);
      }
    }
    return DeviceSet.of(taken);
  }

  private List<Integer> nodesToUse() {
    BitSet sites = sitesToUse();
    List<Integer> nodes = new ArrayList<>();
    for (int node = 0; node < devicesOnNode.length; node++) {
      if (devicesOnNode[node] >= devicesEach && sites.get(topology.siteNumber(node))) {
        nodes.add(node);
      }
    }
    return nodes;
  }

  private BitSet sitesToUse() {
    BitSet chosen = new BitSet();
    if (nodesThatFit > 0) {
      chosen.set(0, seatsInSite.length);
      return chosen;
    }
    List<Integer> sites =
        IntStream.range(0, seatsInSite.length)
            .boxed()
            .collect(Collectors.toCollection(ArrayList::new));
    int unseated = workers;
    while (unseated > 0) {
      int site = sites.remove(bestFit(sites, each -> seatsInSite[each], unseated));
      chosen.set(site);
      unseated -= seatsInSite[site];
    }
    return chosen;
  }

  private int nextNode(List<Integer> nodes, int unseated) {
    return bestFit(nodes, node -> devicesOnNode[node], unseated * devicesEach);
  }

  /** The position of the smallest that has the room needed, or else of the largest. */
  private static int bestFit(List<Integer> places, IntUnaryOperator room, int needed) {
    int best = 0;
    int bestRoom = room.applyAsInt(places.get(0));
    for (int position = 1; position < places.size() && bestRoom != needed; position++) {
      int here = room.applyAsInt(places.get(position));
      if (bestRoom < needed ? here > bestRoom : here >= needed && here < bestRoom) {
        best = position;
        bestRoom = here;
      }
    }
    return best;
  }

  private void count(int node, int change) {
    int site = topology.siteNumber(node);
    int before = seatsOn(node);
    devicesOnNode[node] += change;
    int gained = seatsOn(node) - before;
    nodesThatFit += fits(before + gained) - fits(before);
    sitesThatFit += fits(seatsInSite[site] + gained) - fits(seatsInSite[site]);
    seatsInSite[site] += gained;
    seats += gained;
  }

  private int seatsOn(int node) {
    return devicesOnNode[node] / devicesEach;
  }

  private int fits(int seatCount) {
    return seatCount >= workers ? 1 : 0;
  }
}
