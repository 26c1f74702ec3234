package dev.edgewise.node.drivers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** The machine's processes, read from {@code /proc}. Everything here blocks. */
final class ProcessTable {
  private static final Duration TIME_TO_DIE = Duration.ofSeconds(5);
  private static final long FIRST_POLL_NANOS = 1_000_000;
  private static final long LONGEST_POLL_NANOS = 50_000_000;

  private ProcessTable() {}

  /** One process. */
  record Row(long pid, long group) {
    /** Returns its variables, each between NULs; none if it is gone or another user's. */
    String environment() {
      return "\0" + read(Long.toString(pid), "environ");
    }

    /** Linux gives the four times after the eleventh field, in hundredths of a second. */
    long processorMillis() {
      return 10
          * Stream.of(statOf(Long.toString(pid), -1))
              .skip(11)
              .limit(4)
              .mapToLong(Long::parseLong)
              .sum();
    }

    long residentBytes() {
      return read(Long.toString(pid), "status")
          .lines()
          .filter(line -> line.startsWith("VmRSS:"))
          .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
          .sum();
    }
  }

  /** Returns all but the zombies. */
  static List<Row> living() {
    List<Row> rows = new ArrayList<>();
    for (String name : requireNonNullElse(new File("/proc").list(), new String[0])) {
      String[] fields = Character.isDigit(name.charAt(0)) ? statOf(name, 4) : new String[0];
      if (fields.length == 4 && !fields[0].equals("Z") && !fields[0].equals("X")) {
        rows.add(new Row(Long.parseLong(name), Long.parseLong(fields[2])));
      }
    }
    return rows;
  }

  /** Returns the signals that this process ignores, with signal 1 as the lowest bit. */
  static long ownIgnoredSignals() {
    return read("self", "status")
        .lines()
        .filter(line -> line.startsWith("SigIgn:"))
        .mapToLong(line -> Long.parseUnsignedLong(line.substring(line.length() - 16), 16))
        .findFirst()
        .orElse(0);
  }

  /**
   * Polls until processes that will be killed within the grace period are gone. Only a parent can
   * wait for a process, and these are not the node's children.
   */
  static boolean await(BooleanSupplier gone, Duration grace) {
    long deadline = System.nanoTime() + grace.plus(TIME_TO_DIE).toNanos();
    long pollNanos = FIRST_POLL_NANOS;
    while (!gone.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      LockSupport.parkNanos(pollNanos);
      pollNanos = Math.min(2 * pollNanos, LONGEST_POLL_NANOS);
    }
    return true;
  }

  // The form is "pid (name) state parent group ...", and the name may hold anything.
  private static String[] statOf(String pid, int limit) {
    String stat = read(pid, "stat");
    return stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", limit);
  }

  private static String read(String pid, String file) {
    try {
      return new String(Files.readAllBytes(Path.of("/proc", pid, file)), ISO_8859_1);
    } catch (IOException goneOrNotOurs) {
      return "";
    }
  }
}
