package dev.edgewise.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.internal.ModelInfo;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.benchmarks.Product;
import dev.edgewise.learning.uplink.UplinkPolicy;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.fleet.NodeProcess;
import dev.edgewise.loadtests.load.Arrivals;
import dev.edgewise.loadtests.load.FleetTarget;
import dev.edgewise.loadtests.load.LoadDriver;
import dev.edgewise.loadtests.stations.ControllerLink;
import dev.edgewise.loadtests.stations.Emulation;
import dev.edgewise.loadtests.stations.NodeLink;
import dev.edgewise.loadtests.uplink.UplinkReplay;
import dev.edgewise.loadtests.uplink.UplinkWorkload;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Emulated picos under live nodes: their cost beside synchronous replay, and their round trip
 * beside a bare bus echo. The arguments are a scenario, the rounds, a slot's length, and the parts
 * to run.
 */
public final class LiveUplink {
  private static final int COST_SLOTS = 10_000;
  private static final int TIMED_SLOTS = 3_000;
  private static final int WARM_UP_SLOTS = 20_000;
  private static final int JOBS_A_SECOND = 300;
  private static final Duration UNTIL_STOPPED = Duration.ofHours(1);
  private static final Pattern ALLOCATED =
      Pattern.compile("\"edgewise-uplink\".* allocated=(\\d+)([BKMG])");

  private final UplinkWorkload workload;
  private final Duration slot;
  private final RoundResults results = new RoundResults();

  private LiveUplink(UplinkWorkload workload, Duration slot) {
    this.workload = workload;
    this.slot = slot;
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (arguments.length < 4) {
      throw new IllegalArgumentException(
          "usage: SCENARIO ROUNDS SLOT [one] [two] [idle] [jobs] [saturated]");
    }
    LiveUplink benchmark =
        new LiveUplink(
            UplinkWorkload.read(List.of(Path.of(arguments[0])), null, Progress.SILENT),
            Durations.parse(arguments[2]));
    int rounds = Integer.parseInt(arguments[1]);
    for (String part : List.of(arguments).subList(3, arguments.length)) {
      switch (part) {
        case "one" -> benchmark.compareCosts(1, rounds);
        case "two" -> benchmark.compareCosts(2, rounds);
        case "idle", "jobs", "saturated" -> benchmark.compareRoundTrips(part, rounds);
        default -> throw new IllegalArgumentException("there is no part '" + part + "'");
      }
    }
    benchmark.results.print();
  }

  private void compareCosts(int controllers, int rounds) throws IOException, InterruptedException {
    try (LocalFleet fleet = Product.fleet()) {
      List<NodeProcess> nodes = start(fleet, controllers);
      warmUp(nodes);
      results.inRounds(
          rounds,
          seed -> {
            double replay =
                new UplinkReplay(workload.lasting(COST_SLOTS), seed, null, Progress.SILENT)
                    .compare(List.of(UplinkPolicy.OLIUS), false)
                    .policies()
                    .get(0)
                    .cost()
                    .doubleValue();
            for (UplinkPolicy policy : List.of(UplinkPolicy.OLIUS, UplinkPolicy.BACKPRESSURE)) {
              nodes.forEach(LiveUplink::resetModels);
              Emulation live = emulate(nodes, policy, COST_SLOTS, slot, seed);
              String name = "Controllers %d, %s: ".formatted(controllers, policy.label());
              results.add(name + "cost over olius's in replay", live.cost().doubleValue() / replay);
              results.add(name + "% of slots late", 100 * live.late().doubleValue());
              results.add(name + "most joint at once", live.mostJoint());
            }
          });
    }
  }

  private void compareRoundTrips(String load, int rounds) throws IOException, InterruptedException {
    try (LocalFleet fleet = Product.fleet();
        BusEcho echo = new BusEcho(workload.scenario().stations().size())) {
      List<NodeProcess> nodes = start(fleet, 1);
      Thread jobs = new Thread(() -> runJobs(nodes.get(0), load), "jobs");
      jobs.start();
      try {
        warmUp(nodes);
        play(List.of(echo), UplinkPolicy.OLIUS, WARM_UP_SLOTS, Duration.ofMillis(1), 0);
        long allocatedBefore = allocatedBytes(nodes.get(0));
        results.inRounds(
            rounds,
            seed -> {
              addRoundTrips(
                  "Node, " + load, emulate(nodes, UplinkPolicy.OLIUS, TIMED_SLOTS, slot, seed));
              addRoundTrips(
                  "Echo, " + load,
                  play(List.of(echo), UplinkPolicy.OLIUS, TIMED_SLOTS, slot, seed));
              results.addRatio("Node, " + load + ": p99 us", "Echo, " + load + ": p99 us");
            });
        results.add(
            "Node, " + load + ": bytes allocated for a slot",
            (double) (allocatedBytes(nodes.get(0)) - allocatedBefore) / rounds / TIMED_SLOTS);
        if (!load.equals("idle") && !jobs.isAlive()) {
          throw new IllegalStateException("the jobs ended early");
        }
      } finally {
        jobs.interrupt();
        jobs.join();
      }
    }
  }

  private void addRoundTrips(String name, Emulation run) {
    results.add(name + ": p50 us", (double) run.p50Micros());
    results.add(name + ": p99 us", (double) run.p99Micros());
    results.add(name + ": % of slots late", 100 * run.late().doubleValue());
  }

  /** One job in twenty is a process, and the others are handlers that return at once. */
  private static void runJobs(NodeProcess node, String load) {
    List<Endpoint> endpoint = List.of(node.endpoint());

    try (FleetTarget handlers = new FleetTarget(endpoint, FleetTarget.Via.BUS, List.of());
        FleetTarget commands =
            new FleetTarget(endpoint, FleetTarget.Via.HTTP, List.of("/bin/true"))) {
      LoadDriver driver =
          new LoadDriver(
              (index, job) -> (index % 20 == 0 ? commands : handlers).run(index, job),
              LoadDriver.Listener.NONE,
              Progress.SILENT);
      Arrivals jobs = Product.jobsFor(UNTIL_STOPPED, Duration.ZERO, 1);
      if (load.equals("jobs")) {
        driver.openLoop(jobs.atRate(JOBS_A_SECOND), UNTIL_STOPPED);
      } else if (load.equals("saturated")) {
        driver.closedLoop(jobs, Contender.IN_FLIGHT, UNTIL_STOPPED);
      }
    } catch (InterruptedException stopped) {
      // The rounds are over.
    }
  }

  private List<NodeProcess> start(LocalFleet fleet, int controllers)
      throws IOException, InterruptedException {
    String settings =
        "{slots: 4, uplink: {owner: node-0, permits: %d}}".formatted(workload.scenario().permits());
    return fleet.start(
        IntStream.range(0, controllers)
            .mapToObj(node -> new LocalFleet.Member("node-" + node, settings))
            .toList());
  }

  private void warmUp(List<NodeProcess> nodes) {
    emulate(nodes, UplinkPolicy.BACKPRESSURE, WARM_UP_SLOTS / 4, Duration.ofMillis(1), 0);
    emulate(nodes, UplinkPolicy.OLIUS, WARM_UP_SLOTS, Duration.ofMillis(1), 0);
  }

  private Emulation emulate(
      List<NodeProcess> nodes, UplinkPolicy policy, int slots, Duration length, int seed) {
    List<NodeLink> links = nodes.stream().map(node -> new NodeLink(node.endpoint())).toList();
    try {
      return play(links, policy, slots, length, seed);
    } finally {
      links.forEach(NodeLink::close);
    }
  }

  private Emulation play(
      List<? extends ControllerLink> links,
      UplinkPolicy policy,
      int slots,
      Duration length,
      int seed) {
    return Emulation.run(
        workload.lasting(slots),
        new Emulation.Settings("pico", policy, length, length, seed),
        links,
        note -> {});
  }

  private static void resetModels(NodeProcess node) {
    NodeApi api = node.api();
    api.read("/v1/models", ModelInfo.Listing.class)
        .items()
        .forEach(model -> api.delete("/v1/models/" + model.name(), ModelInfo.class));
  }

  private static long allocatedBytes(NodeProcess node) throws IOException {
    Process threads =
        new ProcessBuilder("jcmd", String.valueOf(node.pid()), "Thread.print", "-e").start();
    return ALLOCATED
        .matcher(new String(threads.getInputStream().readAllBytes(), UTF_8))
        .results()
        .mapToLong(found -> Long.parseLong(found.group(1)) << (10 * "BKMG".indexOf(found.group(2))))
        .findFirst()
        .orElseThrow();
  }
}
