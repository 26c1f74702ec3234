package dev.edgewise.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;

import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.fleet.NodeProcess;
import dev.edgewise.loadtests.load.Arrivals;
import dev.edgewise.loadtests.load.FleetTarget;
import dev.edgewise.loadtests.load.LoadDriver;
import dev.edgewise.loadtests.load.Measurement;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Ten minutes of handlers and commands on three nodes, and what the home holds after each. */
public final class Soak {
  private static final int MINUTES = 10;
  // So that pruning begins in the second minute, as it would in time under any retention.
  private static final String NODE = "{slots: 4, retention: {jobs: 20000}}";
  private static final Pattern HEAP = Pattern.compile("^Total +\\d+ +(\\d+)", Pattern.MULTILINE);

  private Soak() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    try (LocalFleet fleet = Product.fleet()) {
      NodeProcess home =
          fleet
              .start(
                  Stream.of("home", "second", "third")
                      .map(name -> new LocalFleet.Member(name, NODE))
                      .toList())
              .get(0);
      List<Endpoint> endpoint = List.of(home.endpoint());
      try (FleetTarget handlers = new FleetTarget(endpoint, FleetTarget.Via.BUS, List.of());
          FleetTarget commands =
              new FleetTarget(endpoint, FleetTarget.Via.HTTP, List.of("/bin/true"))) {
        System.out.println("minute    jobs  errors  live heap MB  threads  open files  disk MB");
        for (int minute = 1; minute <= MINUTES; minute++) {
          Arrivals jobs =
              new Arrivals(
                  Arrivals.Shape.POISSON,
                  300,
                  1,
                  Arrivals.MAX_COUNT,
                  Duration.ofMinutes(1),
                  Duration.ofMillis(5),
                  10,
                  null,
                  minute);
          Measurement run =
              new LoadDriver(
                      (index, job) -> (index % 20 == 0 ? commands : handlers).run(index, job),
                      LoadDriver.Listener.NONE,
                      Progress.SILENT)
                  .openLoop(jobs, Duration.ofMinutes(1));
          Path process = Path.of("/proc/" + home.pid());
          System.out.printf(
              Locale.ROOT,
              "%6d  %6d  %6d  %12.1f  %7d  %10d  %7.1f%n",
              minute,
              run.succeeded(),
              run.failed(),
              liveHeapBytes(home.pid()) / 1e6,
              Product.status(home.pid(), "Threads"),
              sum(process.resolve("fd"), file -> 1),
              sum(process.resolve("cwd/data"), file -> file.toFile().length()) / 1e6);
        }
      }
    }
  }

  private static long liveHeapBytes(long pid) throws IOException {
    Process histogram =
        new ProcessBuilder("jcmd", String.valueOf(pid), "GC.class_histogram").start();
    return HEAP.matcher(new String(histogram.getInputStream().readAllBytes(), UTF_8))
        .results()
        .mapToLong(total -> Long.parseLong(total.group(1)))
        .findFirst()
        .orElseThrow();
  }

  private static long sum(Path directory, ToLongFunction<Path> measure) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.skip(1).mapToLong(measure).sum();
    }
  }
}
