package dev.edgewise.node.server.export;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.learning.JobKind;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.node.NodeProfile;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Collects finished jobs, and works out what each would have taken on the other servers. */
final class InstanceBuilder {
  private static final String ASSUMES =
      "On a node where it did not run, a job would have taken its measured run time scaled by the nodes' configured speeds, "
          + "with half of today's round trip each way, and only where today's labels, handlers and memory allow. "
          + "Gangs and cancelled, timed-out, lost and retried jobs are left out, though they may have delayed these.";

  /** A job without its payload and result, which may be large. */
  private record Measured(
      String id,
      String home,
      String node,
      int weight,
      String tenant,
      String kind,
      int cpus,
      long estimateTicks,
      Instant submittedAt,
      Instant startedAt,
      Instant finishedAt,
      long runMicros,
      List<NodeProfile> eligible) {}

  private record Change(Instant time, int slots) {}

  private final List<NodeProfile> nodes;
  private final String policy;
  private final double fairness;
  private final List<Measured> jobs = new ArrayList<>();

  InstanceBuilder(List<NodeProfile> nodes, String policy, double fairness) {
    this.policy = policy;
    this.fairness = fairness;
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
        && job.spec().workers() == null
        && job.runTime() != null
        && job.finishedAt() != null) {
      Duration estimate = job.spec().estimate();
      jobs.add(
          new Measured(
              job.home() + "/" + job.tenant() + "/" + job.id(),
              job.home(),
              job.node(),
              job.spec().weight(),
              job.tenant(),
              kindOf(job.spec()),
              job.spec().slotsEach(),
              estimate == null ? 0 : ticks((double) Durations.toMicros(estimate)),
              job.submittedAt(),
              requireNonNullElse(job.startedAt(), job.submittedAt()),
              job.finishedAt(),
              Durations.toMicros(job.runTime()),
              nodes.stream().filter(node -> node.objection(job.spec()).isEmpty()).toList()));
    }
  }

  /** Times are rounded to milliseconds: down for what a job needs, up for what it got. */
  ExportedInstance build(Map<String, Queries.Delays> delaysByHome, List<String> unreachable) {
    jobs.sort(Comparator.comparing(Measured::submittedAt));
    List<ExportedInstance.Task> tasks = new ArrayList<>();
    Map<String, Long> costs = new TreeMap<>();
    for (Measured job : jobs) {
      Queries.Delays delays = delaysByHome.getOrDefault(job.home(), new Queries.Delays(Map.of()));
      long release = Duration.between(jobs.get(0).submittedAt(), job.submittedAt()).toMillis();
      tasks.add(toTask(job, release, delays));
      long response = Durations.toMicros(Duration.between(job.submittedAt(), job.finishedAt()));
      costs.merge(job.tenant(), job.weight() * Math.max(1, (response + 999) / 1000), Long::sum);
    }
    return new ExportedInstance(
        "1ms",
        ASSUMES,
        costs.values().stream().mapToLong(Long::longValue).sum(),
        new ExportedInstance.Live(policy, fairness, costs),
        unreachable,
        servers(),
        tasks);
  }

  private List<ExportedInstance.Server> servers() {
    Map<String, ExportedInstance.Server> servers = new LinkedHashMap<>();
    for (NodeProfile node : nodes) {
      if (node.slots() > 0) {
        servers.put(
            node.name(), new ExportedInstance.Server(node.name(), node.slots(), node.speed()));
      }
    }
    for (Measured job : jobs) {
      ExportedInstance.Server today = servers.get(job.node());
      // The node has left, or has come back too small for what it ran.
      if (today == null || today.slots() < job.cpus()) {
        servers.put(
            job.node(),
            new ExportedInstance.Server(
                job.node(), mostSlotsHeld(job.node()), speedOf(job.node())));
      }
    }
    return List.copyOf(servers.values());
  }

  /** Counts paused jobs too, since too many slots only lower the bound. */
  private int mostSlotsHeld(String node) {
    List<Change> changes = new ArrayList<>();
    for (Measured job : jobs) {
      if (job.node().equals(node)) {
        // A job counts for a moment even if the clocks say that it ended before it began.
        Instant end = Collections.max(List.of(job.finishedAt(), job.startedAt().plusNanos(1)));
        changes.add(new Change(job.startedAt(), job.cpus()));
        changes.add(new Change(end, -job.cpus()));
      }
    }
    changes.sort(Comparator.comparing(Change::time).thenComparingInt(Change::slots));
    int held = 0;
    int most = 0;
    for (Change change : changes) {
      held += change.slots();
      most = Math.max(most, held);
    }
    return Math.min(most, Server.MAX_SLOTS);
  }

  private double speedOf(String name) {
    return nodes.stream()
        .filter(node -> node.name().equals(name))
        .mapToDouble(NodeProfile::speed)
        .findFirst()
        .orElse(1);
  }

  private ExportedInstance.Task toTask(Measured job, long release, Queries.Delays delays) {
    double work = (double) job.runMicros() * speedOf(job.node());
    Map<String, Long> processing = new LinkedHashMap<>();
    Map<String, Long> delay = new LinkedHashMap<>();
    for (NodeProfile node : job.eligible()) {
      processing.put(node.name(), ticks(work / node.speed()));
      long oneWay = delays.oneWayMicros().getOrDefault(node.name(), 0L) / 1000;
      if (oneWay > 0) {
        delay.put(node.name(), oneWay);
      }
    }
    processing.put(job.node(), ticks((double) job.runMicros()));
    return new ExportedInstance.Task(
        job.id(),
        release,
        job.weight(),
        job.tenant(),
        job.kind(),
        job.cpus(),
        job.estimateTicks(),
        processing,
        delay,
        delay);
  }

  /** A command is named by hashes, as its words may hold secrets. */
  private static String kindOf(JobSpec job) {
    String named = job.kind() != null ? job.kind() : job.handler();
    JobKind learned = JobKind.of(job);
    return named != null ? named : learned.broad() + "/" + learned.narrow();
  }

  private static long ticks(double micros) {
    return Math.max(1, (long) (micros / 1000));
  }
}
