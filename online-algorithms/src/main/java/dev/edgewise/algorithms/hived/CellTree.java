package dev.edgewise.algorithms.hived;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A subtree of hardware, physical or virtual. Cells are compared by identity. */
final class CellTree {
  final CellType type;
  final int level;
  final @Nullable CellTree parent;
  final List<CellTree> children = new ArrayList<>();

  /** The devices at or under this cell, in order. */
  final List<CellTree> devices = new ArrayList<>();

  /** The position in its chain or tenant, which breaks every tie. */
  int order;

  /** Of a node. */
  String address = "";

  /** Of a device: a physical one's index in its node, or a virtual one's id. */
  int index;

  /** The cell on the other side of a binding: physical for a virtual cell, and the reverse. */
  @Nullable CellTree twin;

  // Kept for physical cells only.
  int badDevices;
  int borrowedDevices;
  @Nullable GangRequest running;
  @Nullable GangRequest reserved;

  /** Makes a cell with everything under it. */
  CellTree(CellType type, @Nullable CellTree parent) {
    this.type = type;
    this.level = type.level();
    this.parent = parent;
    CellType below = type.child();
    if (below == null) {
      devices.add(this);
      return;
    }
    for (int i = 0; i < type.children(); i++) {
      CellTree child = new CellTree(below, this);
      children.add(child);
      devices.addAll(child.devices);
    }
  }

  /** Returns the node that this lies in, or the top of a virtual cell that is less than a node. */
  CellTree node() {
    return type.isNode() || parent == null ? this : parent.node();
  }

  List<CellTree> nodes() {
    return type.isNode() || !type.holdsNodes()
        ? List.of(this)
        : children.stream().flatMap(child -> child.nodes().stream()).toList();
  }

  /** Returns the ancestor at that level, or the top if there is none. */
  CellTree above(int wanted) {
    return level >= wanted || parent == null ? this : parent.above(wanted);
  }

  CellTree top() {
    return above(CellType.MAX_LEVELS);
  }

  CellTree boundTwin() {
    return requireNonNull(twin, "the cell is not bound");
  }

  /** Returns who gets this physical device next, or else has it now. */
  @Nullable GangRequest claimant() {
    return reserved != null ? reserved : running;
  }

  /** Returns the guaranteed claimant of this virtual device. */
  @Nullable GangRequest owner() {
    GangRequest claimant = twin == null ? null : twin.claimant();
    return claimant != null && claimant.guaranteed() ? claimant : null;
  }

  void addToCounts(int bad, int borrowed) {
    for (CellTree cell = this; cell != null; cell = cell.parent) {
      cell.badDevices += bad;
      cell.borrowedDevices += borrowed;
    }
  }
}
