package dev.edgewise.node.drivers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.ByteSize;
import dev.edgewise.node.model.run.ResourceUsage;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** The machine's processes, read from {@code /proc}. Everything here blocks. */
final class ProcessTable {
  private static final Duration TIME_TO_DIE = Duration.ofSeconds(5);
  private static final long FIRST_POLL_NANOS = 200_000;
  private static final long LONGEST_POLL_NANOS = 50_000_000;

  private ProcessTable() {}

  /** One process. */
  record Row(long pid, long group) {
    /** Returns its variables, each between NULs; none if it is gone or another user's. */
    String environment() {
      return "\0" + read(Long.toString(pid), "environ");
    }
  }

  /** Returns all but the zombies. */
  static List<Row> living() {
    return Stream.of(requireNonNullElse(new File("/proc").list(), new String[0]))
        .filter(name -> Character.isDigit(name.charAt(0)))
        .flatMap(name -> row(Long.parseLong(name)).stream())
        .toList();
  }

  static Optional<Row> row(long pid) {
    String[] fields = statOf(pid, 4);
    return fields.length == 4 && !fields[0].equals("Z") && !fields[0].equals("X")
        ? Optional.of(new Row(pid, Long.parseLong(fields[2])))
        : Optional.empty();
  }

  static boolean isStopped(long pid) {
    return statOf(pid, 2)[0].equals("T");
  }

  static boolean catches(long pid, int signal) {
    return (status(Long.toString(pid), "SigCgt", 16) >>> (signal - 1) & 1) != 0;
  }

  /**
   * Adds up living processes: their peaks, and their processor time with that of the children that
   * they have waited for.
   */
  static ResourceUsage usageOf(List<Long> pids) {
    // Linux gives the four times after the eleventh field, in hundredths of a second.
    long ticks =
        pids.stream()
            .flatMap(pid -> Stream.of(statOf(pid, -1)).skip(11).limit(4))
            .mapToLong(Long::parseLong)
            .sum();
    long kibibytes = pids.stream().mapToLong(pid -> status(pid.toString(), "VmHWM", 10)).sum();
    return kibibytes == 0
        ? ResourceUsage.UNKNOWN
        : new ResourceUsage(Duration.ofMillis(10 * ticks), new ByteSize(1_024 * kibibytes));
  }

  /**
   * The process's children inherit the score. Some containers forbid this, which only changes whom
   * the kernel kills first.
   */
  static void setOomScore(long pid, int score) {
    try (OutputStream file = new FileOutputStream("/proc/" + pid + "/oom_score_adj")) {
      file.write(Integer.toString(score).getBytes(ISO_8859_1));
    } catch (IOException notAllowed) {
      // The kernel then picks the largest process.
    }
  }

  /** Returns the signals that this process ignores, with signal 1 as the lowest bit. */
  static long ownIgnoredSignals() {
    return status("self", "SigIgn", 16);
  }

  /** Takes a name in {@code /proc/self/limits}. */
  static long ownHardLimit(String name) {
    return read("self", "limits")
        .lines()
        .filter(line -> line.startsWith(name))
        .map(line -> line.substring(name.length()).strip().split("\\s+", -1)[1])
        .filter(limit -> !limit.equals("unlimited"))
        .mapToLong(Long::parseLong)
        .findFirst()
        .orElse(Long.MAX_VALUE);
  }

  static long highestPid() {
    // Files.readAllBytes begins with a read of one byte, and a sysctl file answers only one read.
    try (BufferedReader file = Files.newBufferedReader(Path.of("/proc/sys/kernel/pid_max"))) {
      return Long.parseLong(file.readLine());
    } catch (IOException hidden) {
      return Long.MAX_VALUE;
    }
  }

  private static long status(String pid, String key, int radix) {
    return read(pid, "status")
        .lines()
        .filter(line -> line.startsWith(key + ":"))
        .map(line -> line.split("\\s+", -1)[1])
        // A signal mask has 128 bits on some processors, and only the low 64 are needed.
        .mapToLong(
            number ->
                Long.parseUnsignedLong(number.substring(Math.max(0, number.length() - 16)), radix))
        .findFirst()
        .orElse(0);
  }

  /**
   * Polls until processes that will be killed within the grace period are gone. Only a parent can
   * wait for a process, and these are not the node's children.
   */
  static boolean await(BooleanSupplier gone, Duration grace) {
    return poll(gone, grace.plus(TIME_TO_DIE));
  }

  /** Returns whether the condition came to hold in time. */
  static boolean poll(BooleanSupplier condition, Duration longest) {
    long deadline = System.nanoTime() + longest.toNanos();
    long pollNanos = FIRST_POLL_NANOS;
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      LockSupport.parkNanos(pollNanos);
      pollNanos = Math.min(2 * pollNanos, LONGEST_POLL_NANOS);
    }
    return true;
  }

  // The form is "pid (name) state parent group ...", and the name may hold anything.
  private static String[] statOf(long pid, int limit) {
    String stat = read(Long.toString(pid), "stat");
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
