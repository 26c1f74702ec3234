package dev.edgewise.node.content;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * A reading of a clock that never steps. Only readings of the same clock can be compared.
 *
 * @param clock names the clock
 */
record ClockReading(String clock, long millis) {
  private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");
  private static final Path UPTIME = Path.of("/proc/uptime");
  private static final boolean HAS_UPTIME = Files.isReadable(BOOT_ID) && Files.isReadable(UPTIME);
  private static final String OWN_CLOCK = HAS_UPTIME ? read(BOOT_ID) : UUID.randomUUID().toString();

  /**
   * On Linux this is the time since the machine booted, which outlasts the process and runs on
   * while the machine is suspended. Elsewhere it is the process's own clock.
   */
  static ClockReading now() {
    return new ClockReading(
        OWN_CLOCK,
        HAS_UPTIME
            ? Math.round(1_000 * Double.parseDouble(read(UPTIME).split(" ", 2)[0]))
            : System.nanoTime() / 1_000_000);
  }

  /**
   * The zero of a clock that starts when the node sends a chunk. Nodes share no clock, so a chunk's
   * freshness travels relative to that moment.
   */
  static ClockReading sentBy(String node) {
    return new ClockReading("sent by " + node, 0);
  }

  /** Like {@link #sentBy}, for a chunk that is sent to the node to keep. */
  static ClockReading sentTo(String node) {
    return new ClockReading("sent to " + node, 0);
  }

  private static String read(Path file) {
    try {
      return Files.readString(file).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
