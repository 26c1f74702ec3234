package dev.edgewise.coordinator.consolidation;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.ConsolidationPlan;
import dev.edgewise.api.internal.ConsolidationRun;
import dev.edgewise.api.internal.HostReport;
import dev.edgewise.api.internal.Spelling;
import dev.edgewise.node.core.duty.DutyPeriod;
import dev.edgewise.node.core.learning.Models;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.SteadyClock;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.support.Calls;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.WorkerExecutor;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes the hosts' reports, plans, and has one plan at a time carried out. On the node's loop. */
public final class Consolidator {
  public static final String TOPIC_NAME = HostState.TOPIC.name();

  static final Duration CLOCK_SKEW = Duration.ofMinutes(1);
  private static final int RUNS_KEPT = 10;

  private final ConsolidationConfig config;
  private final Loop loop;
  private final Executor whileOnDuty;
  private final SteadyClock clock;
  private final VmDemand demand;
  private final WorkerExecutor workers;
  private final Map<String, HostState> hosts = new LinkedHashMap<>();
  private final Deque<PlanExecution> runs = new ArrayDeque<>();
  private @Nullable Future<ConsolidationPlan> preview;

  public Consolidator(
      ConsolidationConfig config,
      Loop loop,
      DutyPeriod period,
      Notes notes,
      Models models,
      Context context) {
    this.config = config;
    this.loop = loop;
    this.whileOnDuty = period.loop()::later;
    clock = new SteadyClock(loop, loop.wallTime());
    demand = new VmDemand(models, config.slot(), clock.now());
    // One thread for the run and one for the preview.
    workers =
        context.owner().createSharedWorkerExecutor("edgewise-consolidation", 2, 2, TimeUnit.DAYS);
    config
        .hosts()
        .forEach(
            host ->
                hosts.put(
                    host.name(), new HostState(host, config.slot(), period.journal(), notes)));
  }

  /** Answers the queries. The supplier throws if the coordinator has no hosts to consolidate. */
  public static void serve(Calls calls, Supplier<Consolidator> own) {
    calls.serveAtOnce(ConsolidationQuery.ReportHost.class, query -> own.get().take(query.report()));
    calls.serve(ConsolidationQuery.Plan.class, query -> own.get().preview());
    calls.serveAtOnce(ConsolidationQuery.Start.class, query -> own.get().start());
    calls.serveAtOnce(ConsolidationQuery.GetRun.class, query -> own.get().find(query.id()));
  }

  /** Drops what it has learned of VMs, as their hosts now report to another coordinator. */
  public void close() {
    demand.close();
  }

  private Future<ConsolidationPlan> preview() {
    // Callers share a plan that is being made, so that no queue of plans builds up.
    if (preview == null || preview.isComplete()) {
      preview = plan(new ClusterSnapshot.Allowance(config.maxMoves(), Set.of(), Set.of()));
    }
    return preview;
  }

  private HostReport.Receipt take(HostReport report) {
    HostState host;
    Instant at;
    try {
      host = named(report.host());
      at = report.at() == null ? clock.now() : host.toSteady(report.at(), clock);
      admit(report, host, at);
    } catch (EdgewiseException refusal) {
      demand.countRefused(report.vms().size());
      throw refusal;
    }
    host.report(report.vms(), at);
    if (report.at() != null) {
      host.clockOffset = Duration.between(at, report.at());
    }
    return demand.learn(report.vms(), at);
  }

  private HostState named(String name) {
    HostState host = hosts.get(name);
    if (host == null) {
      throw new EdgewiseException(
          404,
          "consolidation.hosts has no '%s'; the nearest is '%s'"
              .formatted(name, Spelling.nearest(name, hosts.keySet())));
    }
    return host;
  }

  private void admit(HostReport report, HostState host, Instant at) {
    Instant stated = requireNonNullElse(report.at(), loop.wallTime());
    if (stated.isBefore(Instant.EPOCH) || at.isAfter(clock.now().plus(CLOCK_SKEW))) {
      throw new EdgewiseException(
          400,
          "at must be from 1970 to the coordinator's time, %s, not %s"
              .formatted(loop.wallTime(), stated));
    }
    if (!host.isNews(at)) {
      throw new EdgewiseException(
          409,
          "the report of %s is out of order: %s has reported or been changed since"
              .formatted(stated, host.name()));
    }
    demand.makeRoom(
        report.vms(),
        () ->
            hosts.values().stream()
                .filter(other -> !other.equals(host))
                .flatMap(other -> other.vms.keySet().stream())
                .collect(Collectors.toSet()));
  }

  private Future<ConsolidationPlan> plan(ClusterSnapshot.Allowance allowance) {
    return workers.executeBlocking(
        new ClusterSnapshot(config, hosts.values(), demand, clock.now(), allowance)::solve, false);
  }

  private ConsolidationRun start() {
    if (config.migrate().isEmpty()) {
      throw new EdgewiseException(
          409,
          "the coordinator's config needs consolidation.migrate, .sleep and .wake to carry out a plan");
    }
    if (!runs.isEmpty() && !runs.getLast().progress().done()) {
      throw new EdgewiseException(
          409, "the run " + runs.getLast().id + " is still carrying out its plan");
    }
    if (runs.size() == RUNS_KEPT) {
      runs.removeFirst();
    }
    PlanExecution run =
        new PlanExecution(
            this::plan,
            new StepExecutor(config, hosts, clock, workers)::take,
            whileOnDuty,
            config.maxMoves());
    runs.add(run);
    run.plan();
    return run.progress();
  }

  private ConsolidationRun find(String id) {
    return runs.stream()
        .filter(run -> run.id.equals(id))
        .findAny()
        .orElseThrow(
            () ->
                new EdgewiseException(
                    404,
                    "no run '"
                        + id
                        + "'; a restart of the coordinator ends a run, and its log has the steps taken"))
        .progress();
  }
}
