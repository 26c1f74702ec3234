package dev.edgewise.node.server.export;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.node.NodeProfile;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Collects finished jobs, and works out what each would have taken on the other servers. */
final class InstanceBuilder {
  private static final String ASSUMES =
      "On a node where it did not run, a job would have taken its measured run time scaled by the nodes' configured speeds, "
          + "with half of today's round trip each way, and only where today's labels, handlers and memory allow. "
          + "Cancelled, timed-out, lost and retried jobs are left out, though they may have delayed these.";

  /** A job without its payload and result, which may be large. */
  private record Measured(
      String id,
      String home,
      String node,
      int slot,
      int weight,
      Instant submittedAt,
      long responseMicros,
      long runMicros,
      List<NodeProfile> eligible) {}

  private final List<NodeProfile> nodes;
  private final List<Measured> jobs = new ArrayList<>();

  InstanceBuilder(List<NodeProfile> nodes) {
    this.nodes = nodes.stream().sorted(Comparator.comparing(NodeProfile::name)).toList();
  }

  int size() {
    return jobs.size();
  }

  /** Keeps the job if its only attempt ran to its own end. */
  void offer(Job job) {
    boolean ranToItsEnd = job.state() == JobState.SUCCEEDED || job.state() == JobState.FAILED;
    if (ranToItsEnd
        && job.attempt() == 1
        && job.node() != null
        && job.slot() != null
        && job.runTime() != null
        && job.finishedAt() != null) {
      jobs.add(
          new Measured(
              job.home() + "/" + job.tenant() + "/" + job.id(),
              job.home(),
              job.node(),
              job.slot(),
              job.spec().weight(),
              job.submittedAt(),
              Durations.toMicros(Duration.between(job.submittedAt(), job.finishedAt())),
              Durations.toMicros(job.runTime()),
              nodes.stream().filter(node -> node.objection(job.spec()).isEmpty()).toList()));
    }
  }

  /** Times are rounded to milliseconds: down for what a job needs, up for what it got. */
  ExportedInstance build(Map<String, Queries.Delays> delaysByHome, List<String> unreachable) {
    jobs.sort(Comparator.comparing(Measured::submittedAt));
    Set<String> servers = new LinkedHashSet<>();
    nodes.forEach(
        node ->
            IntStream.range(0, node.slots())
                .forEach(slot -> servers.add(server(node.name(), slot))));
    List<ExportedInstance.Task> tasks = new ArrayList<>();
    long observedCost = 0;
    for (Measured job : jobs) {
      Queries.Delays delays = delaysByHome.getOrDefault(job.home(), new Queries.Delays(Map.of()));
      ExportedInstance.Task task =
          toTask(
              job,
              Duration.between(jobs.get(0).submittedAt(), job.submittedAt()).toMillis(),
              delays);
      tasks.add(task);
      servers.add(server(job.node(), job.slot()));
      observedCost += job.weight() * Math.max(1, (job.responseMicros() + 999) / 1000);
    }
    return new ExportedInstance(
        "1ms",
        ASSUMES,
        observedCost,
        unreachable,
        servers.stream().map(ExportedInstance.Server::new).toList(),
        tasks);
  }

  private ExportedInstance.Task toTask(Measured job, long release, Queries.Delays delays) {
    double measuredSpeed =
        nodes.stream()
            .filter(node -> node.name().equals(job.node()))
            .mapToDouble(NodeProfile::speed)
            .findFirst()
            .orElse(1);
    Map<String, Long> processing = new LinkedHashMap<>();
    Map<String, Long> delay = new LinkedHashMap<>();
    for (NodeProfile node : job.eligible()) {
      long oneWay = delays.oneWayMicros().getOrDefault(node.name(), 0L) / 1000;
      for (int slot = 0; slot < node.slots(); slot++) {
        processing.put(
            server(node.name(), slot),
            ticks((double) job.runMicros() * measuredSpeed / node.speed()));
        if (oneWay > 0) {
          delay.put(server(node.name(), slot), oneWay);
        }
      }
    }
    processing.putIfAbsent(server(job.node(), job.slot()), ticks((double) job.runMicros()));
    return new ExportedInstance.Task(job.id(), release, job.weight(), processing, delay, delay);
  }

  private static long ticks(double micros) {
    return Math.max(1, (long) (micros / 1000));
  }

  // Interned, because every job names every server.
  private static String server(String node, int slot) {
    return (node + "/" + slot).intern();
  }
}
