package dev.edgewise.algorithms.hived;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Racks of two nodes, each with two pairs of devices. The nodes are n0, n1 and so on. */
final class Layouts {
  static final CellType GPU = CellType.device("GPU");
  static final CellType PAIR = new CellType("PAIR", GPU, 2, false);
  static final CellType NODE = new CellType("NODE", PAIR, 2, true);
  static final CellType RACK = new CellType("RACK", NODE, 2, false);

  private Layouts() {}

  /** Each node can be pinned under its own name. */
  static Layout racks(int racks, Layout.Tenant... tenants) {
    IntFunction<Layout.Hardware> node = i -> new Layout.Hardware(NODE, "n" + i, "n" + i, List.of());
    return new Layout(
        IntStream.range(0, racks)
            .mapToObj(
                i ->
                    new Layout.Hardware(
                        RACK, null, null, List.of(node.apply(2 * i), node.apply(2 * i + 1))))
            .toList(),
        List.of(tenants));
  }

  static Layout.Tenant owner(String name, CellType... cells) {
    return new Layout.Tenant(
        name, Stream.of(cells).map(type -> new Layout.Share(RACK, type, 1)).toList(), List.of());
  }

  static Layout.Tenant pinning(String name, String... ids) {
    return new Layout.Tenant(name, List.of(), List.of(ids));
  }

  static CellAllocator healthy(Layout layout) {
    CellAllocator allocator = new CellAllocator(layout);
    layout.nodes().forEach(node -> allocator.setHealthy(node, true));
    return allocator;
  }

  /** Returns one or two chains of random shape, dealt out to three tenants until little is left. */
  static Layout random(Random random) {
    List<Layout.Hardware> hardware = new ArrayList<>();
    List<String> pinnable = new ArrayList<>();
    for (int chain = random.nextInt(2); chain < 2; chain++) {
      CellType type = CellType.device("device" + chain);
      int nodeLevel = random.nextInt(1, 3);
      int levels = nodeLevel + random.nextInt(3);
      for (int level = 1; level <= levels; level++) {
        type =
            new CellType(
                chain + "-" + level,
                type,
                random.nextInt(level == 1 ? 2 : 1, 4),
                level == nodeLevel);
      }
      for (int top = random.nextInt(3); top < 3; top++) {
        hardware.add(named(type, pinnable));
      }
    }
    Layout layout = new Layout(hardware, List.of(owner("a"), owner("b"), owner("c")));
    for (int attempt = 0; attempt < 25; attempt++) {
      List<Layout.Tenant> tenants = new ArrayList<>(layout.tenants());
      int which = random.nextInt(tenants.size());
      List<Layout.Share> shares = new ArrayList<>(tenants.get(which).shares());
      List<String> pinned = new ArrayList<>(tenants.get(which).pinnedIds());
      CellType chain = hardware.get(random.nextInt(hardware.size())).type();
      if (random.nextInt(10) == 0) {
        pinned.add(pinnable.get(random.nextInt(pinnable.size())));
      } else {
        shares.add(new Layout.Share(chain, chain.at(random.nextInt(chain.level() + 1)), 1));
      }
      tenants.set(which, new Layout.Tenant(tenants.get(which).name(), shares, pinned));
      try {
        layout = new Layout(hardware, tenants);
      } catch (IllegalArgumentException refused) {
        assertThat(refused).hasMessageFindingMatch("over-committed|overlaps");
      }
    }
    return layout;
  }

  private static Layout.Hardware named(CellType type, List<String> names) {
    String name = "cell" + names.size();
    names.add(name);
    return new Layout.Hardware(
        type,
        type.isNode() ? name : null,
        name,
        IntStream.range(0, type.children()).mapToObj(i -> named(type.child(), names)).toList());
  }
}
