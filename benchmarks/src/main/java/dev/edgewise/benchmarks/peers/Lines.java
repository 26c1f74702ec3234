package dev.edgewise.benchmarks.peers;

import java.io.UncheckedIOException;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Follows what a peer reports. */
final class Lines {
  private Lines() {}

  static void untilClosed(Stream<String> lines, Consumer<String> reader) {
    try {
      lines.forEach(reader);
    } catch (UncheckedIOException closed) {
      // The peer has ended. Any job that it owed counts as an error.
    }
  }
}
