package dev.edgewise.cli.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the kernel says of a process. */
final class Processes {
  private Processes() {}

  /** A zombie counts as dead: in a container nobody may ever collect it. */
  static boolean isAlive(long pid) {
    return !List.of("", "Z", "X").contains(status(pid, "State"));
  }

  static boolean isStopped(long pid) {
    return status(pid, "State").equals("T");
  }

  static Duration processorTime(long pid) {
    return ProcessHandle.of(pid).orElseThrow().info().totalCpuDuration().orElseThrow();
  }

  static long peakMemoryBytes(long pid) {
    return Long.parseLong(status(pid, "VmHWM")) << 10;
  }

  private static String status(long pid, String field) {
    try {
      Matcher line =
          Pattern.compile("(?m)^" + field + ":\\s+(\\S+)")
              .matcher(Files.readString(Path.of("/proc/" + pid + "/status")));
      return line.find() ? line.group(1) : "";
    } catch (IOException gone) {
      return "";
    }
  }
}
