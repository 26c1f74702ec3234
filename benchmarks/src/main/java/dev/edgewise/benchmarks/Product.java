package dev.edgewise.benchmarks;

import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.fleet.NodeProcess;
import dev.edgewise.loadtests.load.Arrivals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The built product, and what its processes use. */
public final class Product {
  public static final Path LAUNCHER =
      Path.of(System.getProperty("edgewise.launcher", "")).toAbsolutePath();

  private Product() {}

  /** Returns an empty fleet whose JVMs get the launcher's own options, and a 256 MB heap. */
  public static LocalFleet fleet() throws IOException {
    return new LocalFleet(LAUNCHER, "-Xmx256m");
  }

  static String policy(NodeProcess node) {
    return node.api().nodes().items().get(0).policy();
  }

  static double seconds(Duration time) {
    return time.toNanos() / 1e9;
  }

  public static double secondsSince(long nanoTime) {
    return (System.nanoTime() - nanoTime) / 1e9;
  }

  public static double residentMegabytes(long pid) throws IOException {
    return status(pid, "VmRSS") / 1024.0;
  }

  /** Returns a number from {@code /proc/PID/status}. */
  static long status(long pid, String field) throws IOException {
    return Files.readAllLines(Path.of("/proc/" + pid + "/status")).stream()
        .filter(line -> line.startsWith(field + ":"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .sum();
  }

  /** Returns equal jobs, as many as a closed loop takes in that time. */
  public static Arrivals jobsFor(Duration time, Duration work, int maxWeight) {
    return new Arrivals(
        Arrivals.Shape.CONSTANT, 1, 1, Arrivals.MAX_COUNT, time, work, maxWeight, null, 1);
  }
}
