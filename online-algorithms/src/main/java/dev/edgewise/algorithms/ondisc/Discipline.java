package dev.edgewise.algorithms.ondisc;

import java.util.Comparator;

/** The order in which a server runs its jobs. Running the first job never moves it back. */
enum Discipline implements Comparator<Entry> {
  HIGHEST_RESIDUAL_DENSITY,
  FIRST_COME;

  @Override
  public int compare(Entry a, Entry b) {
    int byDensity =
        this == FIRST_COME
            ? 0
            : Density.compare(b.weight(), b.remaining(), a.weight(), a.remaining());
    return byDensity != 0 ? byDensity : Long.compare(a.arrival(), b.arrival());
  }
}
