package dev.edgewise.benchmarks.peers;

import dev.edgewise.benchmarks.Product;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.fleet.NodeProcess;
import dev.edgewise.loadtests.load.FleetTarget;
import dev.edgewise.loadtests.load.LoadTarget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Three nodes as they are shipped, with tokens, TLS and fsync. All jobs go to the first. */
final class EdgewiseSite implements ComparedScheduler {
  private final LocalFleet fleet = Product.fleet();
  private final List<NodeProcess> nodes;
  private final List<FleetTarget> clients = new ArrayList<>();

  EdgewiseSite(int slots) throws IOException, InterruptedException {
    nodes =
        fleet.start(
            IntStream.range(0, NODES)
                .mapToObj(
                    node ->
                        new LocalFleet.Member(
                            "node-" + node,
                            "{slots: %d, labels: {away: %b}}".formatted(slots, node > 0)))
                .toList());
  }

  @Override
  public FleetTarget target(Work work) {
    FleetTarget client =
        new FleetTarget(
            List.of(nodes.get(0).endpoint()),
            FleetTarget.Via.BUS,
            work == Work.PROCESS ? List.of("/bin/true") : List.of());
    clients.add(client);
    return client;
  }

  /** Bars every second job from its home, where any job this short would otherwise stay. */
  LoadTarget halfAway(Work work) {
    FleetTarget client = target(work);
    return (index, job) ->
        client.run(index, job, index % 2 == 0 ? Map.of("away", "true") : Map.of());
  }

  @Override
  public void close() {
    clients.forEach(FleetTarget::close);
    fleet.close();
  }
}
