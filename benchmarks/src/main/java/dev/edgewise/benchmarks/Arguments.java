package dev.edgewise.benchmarks;

import java.util.List;

/** A benchmark's optional arguments, which are all counts. */
record Arguments(String usage, List<String> given) {
  int count(int position, int otherwise) {
    if (position >= given.size()) {
      return otherwise;
    }
    if (!given.get(position).matches("[1-9]\\d{0,6}")) {
      throw new IllegalArgumentException("usage: benchmarks/run " + usage);
    }
    return Integer.parseInt(given.get(position));
  }
}
