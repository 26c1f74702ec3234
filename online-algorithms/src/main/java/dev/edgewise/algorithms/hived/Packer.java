package dev.edgewise.algorithms.hived;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** HiveD's rule for laying a gang out on nodes, be they virtual or physical. */
final class Packer {
  /** The price of an idle device. One that must be preempted costs more, by its priority. */
  static final int FREE = 0;

  static final int UNAVAILABLE = Integer.MAX_VALUE;

  /** Devices under one cell of this level, and their price in all. */
  private record Choice(int level, long price, List<CellTree> devices) {}

  private final ToIntFunction<CellTree> price;
  private final Set<CellTree> taken = new HashSet<>();

  private Packer(ToIntFunction<CellTree> price) {
    this.price = price;
  }

  /** Returns each member's devices, trying the nodes in the order given. */
  static Optional<List<List<CellTree>>> place(
      List<CellTree> nodes, List<Integer> members, ToIntFunction<CellTree> price) {
    Packer packer = new Packer(price);
    return assign(nodes.stream().mapToInt(packer::available).toArray(), members)
        .map(
            nodeOf ->
                IntStream.range(0, members.size())
                    .mapToObj(member -> packer.take(nodes.get(nodeOf[member]), members.get(member)))
                    .toList());
  }

  static boolean fitsWhenIdle(List<CellTree> nodes, List<Integer> members) {
    return assign(nodes.stream().mapToInt(node -> node.devices.size()).toArray(), members)
        .isPresent();
  }

  /** Orders nodes by the sum of their devices' scores, highest first, and else as they are. */
  static List<CellTree> byScore(List<CellTree> nodes, ToLongFunction<CellTree> score) {
    long[] sums = new long[nodes.size()];
    for (int i = 0; i < sums.length; i++) {
      for (CellTree device : nodes.get(i).devices) {
        sums[i] += score.applyAsLong(device);
      }
    }
    return IntStream.range(0, sums.length)
        .boxed()
        .sorted((a, b) -> Long.compare(sums[b], sums[a]))
        .map(nodes::get)
        .toList();
  }

  // Smallest first by first fit is HiveD's order. It can miss a layout of unequal members, so
  // largest first by best fit follows. Neither is exact for every mix, as that is bin packing.
  private static Optional<int[]> assign(int[] room, List<Integer> members) {
    if (IntStream.of(room).sum() < members.stream().mapToInt(each -> each).sum()) {
      return Optional.empty();
    }
    int[] smallestFirst =
        IntStream.range(0, members.size())
            .boxed()
            .sorted(Comparator.comparing(members::get))
            .mapToInt(each -> each)
            .toArray();
    return firstFit(room.clone(), members, smallestFirst)
        .or(() -> bestFit(room, members, smallestFirst));
  }

  private static Optional<int[]> firstFit(int[] room, List<Integer> members, int[] smallestFirst) {
    int[] nodeOf = new int[members.size()];
    int node = 0;
    for (int member : smallestFirst) {
      while (node < room.length && room[node] < members.get(member)) {
        node++;
      }
      if (node == room.length) {
        return Optional.empty();
      }
      nodeOf[member] = node;
      room[node] -= members.get(member);
    }
    return Optional.of(nodeOf);
  }

  private static Optional<int[]> bestFit(int[] room, List<Integer> members, int[] smallestFirst) {
    int[] nodeOf = new int[members.size()];
    for (int rank = smallestFirst.length - 1; rank >= 0; rank--) {
      int need = members.get(smallestFirst[rank]);
      int best = -1;
      for (int node = 0; node < room.length; node++) {
        if (room[node] >= need && (best < 0 || room[node] < room[best])) {
          best = node;
        }
      }
      if (best < 0) {
        return Optional.empty();
      }
      nodeOf[smallestFirst[rank]] = best;
      room[best] -= need;
    }
    return Optional.of(nodeOf);
  }

  private List<CellTree> take(CellTree node, int count) {
    List<CellTree> devices = closest(node, count).devices();
    taken.addAll(devices);
    return devices;
  }

  // The lowest common ancestor decides, then the price, then the tightest fit on the way down.
  private Choice closest(CellTree cell, int count) {
    return cell.children.stream()
        .filter(child -> available(child) >= count)
        .sorted(Comparator.comparingInt(this::available))
        .map(child -> closest(child, count))
        .min(Comparator.comparingInt(Choice::level).thenComparingLong(Choice::price))
        .orElseGet(() -> cheapest(cell, count));
  }

  private Choice cheapest(CellTree cell, int count) {
    List<CellTree> devices =
        cell.devices.stream()
            .filter(this::isAvailable)
            .sorted(Comparator.comparingInt(price))
            .limit(count)
            .toList();
    return new Choice(cell.level, devices.stream().mapToLong(price::applyAsInt).sum(), devices);
  }

  private int available(CellTree cell) {
    int count = 0;
    for (CellTree device : cell.devices) {
      count += isAvailable(device) ? 1 : 0;
    }
    return count;
  }

  private boolean isAvailable(CellTree device) {
    return price.applyAsInt(device) != UNAVAILABLE && (taken.isEmpty() || !taken.contains(device));
  }
}
