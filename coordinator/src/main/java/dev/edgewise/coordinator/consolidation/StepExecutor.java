package dev.edgewise.coordinator.consolidation;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.ConsolidationPlan.Step;
import dev.edgewise.api.internal.HostReport;
import dev.edgewise.coordinator.command.OperatorCommand;
import dev.edgewise.node.core.port.SteadyClock;
import io.vertx.core.Future;
import io.vertx.core.WorkerExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Takes one step of a plan through the operator's commands, and records what came of it. */
final class StepExecutor {
  private final ConsolidationConfig config;
  private final Map<String, HostState> hosts;
  private final SteadyClock clock;
  private final WorkerExecutor workers;

  StepExecutor(
      ConsolidationConfig config,
      Map<String, HostState> hosts,
      SteadyClock clock,
      WorkerExecutor workers) {
    this.config = config;
    this.hosts = hosts;
    this.clock = clock;
    this.workers = workers;
  }

  /** Fails with the reason, also if reports since the plan have made the step wrong. */
  Future<?> take(Step step) {
    HostState host = requireNonNull(hosts.get(step.host()));
    return switch (step.action()) {
      case WAKE ->
          run(config.wake(), Map.of("{host}", host.name())).onSuccess(up -> host.woke(clock.now()));
      case MIGRATE ->
          migrate(requireNonNull(step.vm()), requireNonNull(hosts.get(step.from())), host);
      case SLEEP -> sleep(host);
    };
  }

  private Future<?> sleep(HostState host) {
    if (!host.isAwake(clock.now()) || !host.vms.isEmpty()) {
      return outdated(host.name() + " is no longer known to be empty");
    }
    return host.maySleep()
        .compose(
            durable ->
                host.vms.isEmpty()
                    ? run(config.sleep(), Map.of("{host}", host.name()))
                    : outdated(host.name() + " is no longer empty"))
        .onSuccess(down -> host.slept(clock.now()));
  }

  private Future<?> migrate(String name, HostState from, HostState to) {
    HostReport.Sample vm = from.vms.get(name);
    if (vm == null || vm.pinned()) {
      return outdated(name + " has left " + from.name() + " or been pinned");
    }
    return run(config.migrate(), Map.of("{vm}", name, "{from}", from.name(), "{to}", to.name()))
        .onSuccess(done -> moved(vm, from, to))
        .recover(
            failure ->
                locate(vm, from, to)
                    .compose(
                        where ->
                            Future.failedFuture(
                                new EdgewiseException(502, failure.getMessage() + "; " + where))));
  }

  private void moved(HostReport.Sample vm, HostState from, HostState to) {
    from.lost(vm.name(), clock.now());
    to.gained(vm, clock.now());
  }

  /** A command that fails or is cut off may have moved the VM all the same. */
  private Future<String> locate(HostReport.Sample vm, HostState from, HostState to) {
    return runsOn(vm, from)
        .compose(
            stayed ->
                runsOn(vm, to)
                    .map(
                        arrived -> {
                          if (stayed.equals(arrived)) {
                            from.mayHaveGained(vm, clock.now());
                            to.mayHaveGained(vm, clock.now());
                            return "%s may be on either host until they report"
                                .formatted(vm.name());
                          }
                          if (arrived) {
                            moved(vm, from, to);
                            return "%s is on %s all the same".formatted(vm.name(), to.name());
                          }
                          to.lost(vm.name(), clock.now());
                          from.mayHaveGained(vm, clock.now());
                          return "%s is still on %s".formatted(vm.name(), from.name());
                        }));
  }

  private Future<Boolean> runsOn(HostReport.Sample vm, HostState host) {
    return config.locate().isEmpty()
        ? Future.succeededFuture(false)
        : run(config.locate(), Map.of("{vm}", vm.name(), "{host}", host.name())).otherwise(false);
  }

  private Future<Boolean> run(List<String> template, Map<String, String> names) {
    List<String> command = new ArrayList<>(template);
    names.forEach(
        (placeholder, name) -> command.replaceAll(word -> word.replace(placeholder, name)));
    return workers.executeBlocking(
        () -> {
          OperatorCommand.run(command, Map.of(), config.timeout());
          return true;
        },
        false);
  }

  private static Future<Boolean> outdated(String change) {
    return Future.failedFuture(new EdgewiseException(409, "not tried, since " + change));
  }
}
