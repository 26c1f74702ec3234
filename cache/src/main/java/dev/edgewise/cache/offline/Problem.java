package dev.edgewise.cache.offline;

import java.util.List;

/**
 * A caching problem for a few caches, with costs in thousandths or so of a unit.
 *
 * @param missHere paid when the cache that is asked lacks the file
 * @param missEverywhere paid in its place when every cache does
 */
record Problem(
    Requests requests, List<Integer> slots, long missHere, long missEverywhere, long fetch) {
  /** The parts of one unit of cost. */
  static final long SCALE = 1 << 12;

  int caches() {
    return slots.size();
  }
}
