package dev.edgewise.benchmarks.peers;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.benchmarks.Product;
import dev.edgewise.benchmarks.Submitter;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.fleet.NodeProcess;
import dev.edgewise.loadtests.load.FleetTarget;
import dev.edgewise.loadtests.load.LoadTarget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Nodes with tokens, TLS and fsync, and with one copy of each job unless asked. All jobs go to the
 * first.
 */
final class EdgewiseSite implements ComparedScheduler {
  private final LocalFleet fleet = Product.fleet();
  private final List<NodeProcess> nodes;
  private final int copies;
  private final List<Runnable> disconnections = new ArrayList<>();

  EdgewiseSite(int slots) throws IOException, InterruptedException {
    this(NODES, slots);
  }

  EdgewiseSite(int count, int slots) throws IOException, InterruptedException {
    this(count, slots, 1);
  }

  EdgewiseSite(int count, int slots, int copies) throws IOException, InterruptedException {
    this.copies = copies;
    nodes =
        fleet.start(
            IntStream.range(0, count)
                .mapToObj(
                    node ->
                        new LocalFleet.Member(
                            "node-" + node,
                            "{slots: %d, copies: %d, labels: {away: %b}}"
                                .formatted(slots, copies, node > 0)))
                .toList());
  }

  @Override
  public FleetTarget target(Work work) {
    return connect(work == Work.PROCESS ? List.of("/bin/true") : List.of(), true);
  }

  List<NodeInfo> nodes() {
    return nodes.get(0).api().nodes().items();
  }

  LoadTarget timedWithoutEstimates() {
    return connect(List.of(), false);
  }

  /** The jobs have a kind and a weight, and no estimate. */
  LoadTarget target(Computation work) {
    Submitter client = submitter();
    return (index, job) ->
        client.run(
            JobSpec.command(Computation.COMMAND)
                .env(Computation.STEPS_VARIABLE, String.valueOf(work.steps(job.workMicros())))
                .kind(job.kind())
                .weight(job.weight())
                .build());
  }

  private FleetTarget connect(List<String> command, boolean estimates) {
    FleetTarget client =
        new FleetTarget(List.of(nodes.get(0).endpoint()), FleetTarget.Via.BUS, command, estimates);
    disconnections.add(client::close);
    return client;
  }

  /** Bars every second job from its home, where any job this short would otherwise stay. */
  LoadTarget halfAway(Work work) {
    FleetTarget client = target(work);
    return (index, job) ->
        client
            .run(index, job, index % 2 == 0 ? Map.of("away", "true") : Map.of())
            .thenApply(this::withAllCopies);
  }

  /** Likewise for arrays of no-op tasks. */
  LoadTarget arraysHalfAway(int tasks) {
    Submitter client = submitter();
    return (index, job) ->
        client
            .run(
                JobSpec.handler("edgewise.echo")
                    .array("1-" + tasks)
                    .requires(index % 2 == 0 ? Map.of("away", "true") : Map.of())
                    .build())
            .thenApply(this::withAllCopies);
  }

  private Job withAllCopies(Job job) {
    if (job.copies() != copies) {
      throw new IllegalStateException("a job did not have " + copies + " copies");
    }
    return job;
  }

  private Submitter submitter() {
    Submitter client = new Submitter(nodes.get(0), fleet.token());
    disconnections.add(client::close);
    return client;
  }

  @Override
  public List<ProcessHandle> processes() {
    return nodes.stream().map(node -> ProcessHandle.of(node.pid()).orElseThrow()).toList();
  }

  @Override
  public void close() {
    disconnections.forEach(Runnable::run);
    fleet.close();
  }
}
