package dev.edgewise.benchmarks.peers;

import dev.edgewise.benchmarks.Product;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.fleet.NodeProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** An idle node's memory and start-up, alone and in a site, and the wall time of a verb. */
final class Footprint {
  private static final Duration IDLE = Duration.ofSeconds(10);
  private static final int COMMAND_RUNS = 10;

  private Footprint() {}

  static void round(RoundResults figures) throws IOException, InterruptedException {
    try (LocalFleet fleet = new LocalFleet(Product.LAUNCHER, "")) {
      long start = System.nanoTime();
      NodeProcess node = fleet.start(List.of(new LocalFleet.Member("alone", ""))).get(0);
      figures.add("Edgewise: ready after s", (System.nanoTime() - start) / 1e9);
      Thread.sleep(IDLE.toMillis());
      figures.add("Edgewise: idle MB", Product.residentMegabytes(node.pid()));
      Map<String, String> environment =
          Map.of("EDGEWISE_URL", node.url(), "EDGEWISE_TOKEN", fleet.token());
      String edgewise = Product.LAUNCHER.toString();
      millis(environment, edgewise, "run", "--id", "one", "/bin/true");
      double status = 0;
      double version = 0;
      for (int run = 0; run < COMMAND_RUNS; run++) {
        status += millis(environment, edgewise, "status", "one");
        version += millis(environment, "java", "-version");
      }
      figures.add("Edgewise: status ms", status / COMMAND_RUNS);
      figures.add("java -version: ms", version / COMMAND_RUNS);
    }
    site(figures);
    try (NomadAgent nomad = new NomadAgent(1)) {
      Thread.sleep(IDLE.toMillis());
      figures.add("Nomad: idle MB", Product.residentMegabytes(nomad.pid()));
    }
    figures.addRatio("Edgewise: idle MB", "Nomad: idle MB");
    figures.addRatio("Edgewise: idle MB in a site", "Nomad: idle MB");
    figures.addRatio("Edgewise: status ms", "java -version: ms");
  }

  /** The memory is the mean of three nodes. One that joins is ready when all see each other. */
  private static void site(RoundResults figures) throws IOException, InterruptedException {
    try (LocalFleet fleet = new LocalFleet(Product.LAUNCHER, "")) {
      List<NodeProcess> nodes =
          new ArrayList<>(fleet.start(List.of(new LocalFleet.Member("first", ""))));
      for (String name : List.of("second", "third")) {
        long start = System.nanoTime();
        nodes.addAll(fleet.start(List.of(new LocalFleet.Member(name, ""))));
        figures.add(
            "Edgewise: " + name + " node of a site ready after s", Product.secondsSince(start));
      }
      Thread.sleep(IDLE.toMillis());
      double megabytes = 0;
      for (NodeProcess node : nodes) {
        megabytes += Product.residentMegabytes(node.pid());
      }
      figures.add("Edgewise: idle MB in a site", megabytes / nodes.size());
    }
  }

  private static double millis(Map<String, String> environment, String... command)
      throws IOException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD);
    builder.environment().putAll(environment);
    long start = System.nanoTime();
    if (builder.start().waitFor() != 0) {
      throw new IOException(String.join(" ", command) + " failed");
    }
    return (System.nanoTime() - start) / 1e6;
  }
}
