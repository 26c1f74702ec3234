package dev.edgewise.coordinator.consolidation;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.ConsolidationPlan;
import dev.edgewise.api.internal.ConsolidationRun;
import dev.edgewise.api.internal.HostReport;
import dev.edgewise.api.internal.Spelling;
import dev.edgewise.node.calls.FleetQuery;
import dev.edgewise.node.config.ConsolidationConfig;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.Notes;
import dev.edgewise.node.service.Services;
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
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes the hosts' reports, plans, and has one plan at a time carried out. On the node's loop. */
public final class Consolidator {
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);
  private static final int RUNS_KEPT = 10;

  private final ConsolidationConfig config;
  private final Loop loop;
  private final Demand demand;
  private final WorkerExecutor workers;
  private final Map<String, HostState> hosts = new LinkedHashMap<>();
  private final Deque<Run> runs = new ArrayDeque<>();
  private @Nullable Future<ConsolidationPlan> preview;

  public Consolidator(ConsolidationConfig config, Services services, Notes notes, Context context) {
    this.config = config;
    loop = services.loop();
    demand = new Demand(services.models(), config.slot());
    // One thread for the run and one for the preview.
    workers =
        context.owner().createSharedWorkerExecutor("edgewise-consolidation", 2, 2, TimeUnit.DAYS);
    config
        .hosts()
        .forEach(
            host ->
                hosts.put(
                    host.name(), new HostState(host, config.slot(), services.notebook(), notes)));
  }

  public Future<?> answer(FleetQuery.OfConsolidation<?> query) {
    if (query instanceof FleetQuery.ReportHost report) {
      return Future.succeededFuture(take(report.report()));
    } else if (query instanceof FleetQuery.GetConsolidationRun get) {
      return Future.succeededFuture(find(get.id()));
    } else if (query instanceof FleetQuery.StartConsolidation) {
      return Future.succeededFuture(start());
    }
    // Those who ask meanwhile share it, so that no queue of plans builds up.
    if (preview == null || preview.isComplete()) {
      preview = plan(new Snapshot.Allowance(config.maxMoves(), Set.of(), Set.of()));
    }
    return preview;
  }

  private HostReport.Receipt take(HostReport report) {
    Instant at = requireNonNullElse(report.at(), loop.wallTime());
    HostState host;
    try {
      host = admit(report, at);
    } catch (EdgewiseException refusal) {
      demand.countRefused(report.vms().size());
      throw refusal;
    }
    host.report(report.vms(), at);
    return demand.learn(report.vms(), at);
  }

  private HostState admit(HostReport report, Instant at) {
    HostState host = hosts.get(report.host());
    if (host == null) {
      throw new EdgewiseException(
          404,
          "consolidation.hosts has no '%s'; the nearest is '%s'"
              .formatted(report.host(), Spelling.nearest(report.host(), hosts.keySet())));
    }
    if (at.isBefore(Instant.EPOCH) || at.isAfter(loop.wallTime().plus(CLOCK_SKEW))) {
      throw new EdgewiseException(
          400,
          "at must be from 1970 to the coordinator's time, %s, not %s"
              .formatted(loop.wallTime(), at));
    }
    host.checkOrder(at);
    demand.makeRoom(
        report.vms(),
        () ->
            hosts.values().stream()
                .filter(other -> !other.equals(host))
                .flatMap(other -> other.vms.keySet().stream())
                .collect(Collectors.toSet()));
    return host;
  }

  private Future<ConsolidationPlan> plan(Snapshot.Allowance allowance) {
    return workers.executeBlocking(
        new Snapshot(config, hosts.values(), demand, loop.wallTime(), allowance)::solve, false);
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
    Run run = new Run(this::plan, new Steps(config, hosts, loop, workers), config.maxMoves());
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
