package dev.edgewise.learning.consolidation;

/** Numbers all the ways to give each of a few VMs one of a few values, such as a host. */
record Tuples(int vms, int values) {
  /** Returns how many there are, which may be too many for an integer. */
  double size() {
    return Math.pow(values, vms);
  }

  int[] tuple(int index) {
    int[] tuple = new int[vms];
    int rest = index;
    for (int vm = 0; vm < vms; vm++) {
      tuple[vm] = rest % values;
      rest /= values;
    }
    return tuple;
  }

  int index(int[] tuple) {
    int index = 0;
    for (int vm = vms - 1; vm >= 0; vm--) {
      index = index * values + tuple[vm];
    }
    return index;
  }

  /**
   * Returns for each placement the least of the costs within reach, plus the moves to get there.
   */
  double[] afterMoves(double[] costs, Cluster cluster) {
    double[] best = costs;
    for (int moves = Math.min(cluster.maxMoves(), vms); moves > 0; moves--) {
      double[] next = best.clone();
      for (int index = 0; index < next.length; index++) {
        for (int stride = 1; stride < next.length; stride *= values) {
          int first = index - index / stride % values * stride;
          for (int host = 0; host < values; host++) {
            next[index] = Math.min(next[index], best[first + host * stride] + cluster.moveCost());
          }
        }
      }
      best = next;
    }
    return best;
  }
}
