package dev.edgewise.algorithms.spin;

import java.util.List;

/** How far apart a gang's workers are, from the closest to the farthest. */
public enum Span {
  ONE_NODE,
  SEVERAL_NODES,
  SEVERAL_SITES;

  static final List<Span> OUTWARDS = List.of(values());
}
