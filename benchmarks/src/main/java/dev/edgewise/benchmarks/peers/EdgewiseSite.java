package dev.edgewise.benchmarks.peers;

import dev.edgewise.benchmarks.Product;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.fleet.NodeProcess;
import dev.edgewise.loadtests.load.FleetSubject;
import dev.edgewise.loadtests.load.Subject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Three nodes as they are shipped, with tokens, TLS and fsync. All jobs go to the first. */
final class EdgewiseSite implements Contender {
  private final LocalFleet fleet = Product.fleet();
  private final List<NodeProcess> nodes;
  private final List<FleetSubject> clients = new ArrayList<>();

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
  public FleetSubject subject(Work work) {
    FleetSubject client =
        new FleetSubject(
            List.of(nodes.get(0).endpoint()),
            FleetSubject.Via.BUS,
            work == Work.PROCESS ? List.of("/bin/true") : List.of());
    clients.add(client);
    return client;
  }

  /** Bars every second job from its home, where any job this short would otherwise stay. */
  Subject halfAway(Work work) {
    FleetSubject client = subject(work);
    return (index, job) ->
        client.run(index, job, index % 2 == 0 ? Map.of("away", "true") : Map.of());
  }

  @Override
  public void close() {
    clients.forEach(FleetSubject::close);
    fleet.close();
  }
}
