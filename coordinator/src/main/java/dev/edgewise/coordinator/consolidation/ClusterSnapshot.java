package dev.edgewise.coordinator.consolidation;

import dev.edgewise.api.internal.ConsolidationPlan;
import dev.edgewise.api.internal.ConsolidationPlan.Action;
import dev.edgewise.api.internal.ConsolidationPlan.Step;
import dev.edgewise.api.internal.HostReport;
import dev.edgewise.learning.consolidation.Chain;
import dev.edgewise.learning.consolidation.Cluster;
import dev.edgewise.learning.consolidation.DemandModel;
import dev.edgewise.learning.consolidation.Host;
import dev.edgewise.learning.consolidation.Move;
import dev.edgewise.learning.consolidation.Planner;
import dev.edgewise.learning.consolidation.Vm;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.commons.math3.util.Precision;

/** The hosts and VMs at one moment, as the planner's problem. Taken on the loop, solved off it. */
final class ClusterSnapshot {
  private static final Chain IDLE = DemandModel.steady(0);
  private static final Chain FULL = DemandModel.steady(1);

  private final List<String> hostNames = new ArrayList<>();
  private final List<Host> hosts = new ArrayList<>();
  private final Set<Integer> awake = new TreeSet<>();
  private final List<String> vmNames = new ArrayList<>();
  private final List<Vm> vms = new ArrayList<>();
  private final List<Chain> chains = new ArrayList<>();
  private final List<Integer> placement = new ArrayList<>();
  private final Map<String, Set<String>> namesByNote = new LinkedHashMap<>();
  private final Cluster cluster;
  private final double drift;

  /** What a run may still do: it neither moves the VMs nor wakes the hosts that have failed it. */
  record Allowance(int moves, Set<String> failedVms, Set<String> failedHosts) {}

  ClusterSnapshot(
      ConsolidationConfig config,
      Collection<HostState> all,
      VmDemand demand,
      Instant now,
      Allowance allowance) {
    Map<String, Long> claims =
        all.stream()
            .filter(host -> host.isAwake(now))
            .flatMap(host -> host.vms.keySet().stream())
            .collect(Collectors.groupingBy(name -> name, Collectors.counting()));
    for (HostState host : all) {
      if (host.isAsleep() && allowance.failedHosts().contains(host.name())) {
        note("Left out, since a command failed for them", host.name());
      } else if (host.isAsleep()) {
        addHost(host.config);
      } else if (!host.isAwake(now)) {
        note(
            "Left out, with no report in the last three slots or since the coordinator started",
            host.name());
      } else {
        awake.add(hosts.size());
        addHost(host.config);
        if (host.config.alwaysOn() || allowance.failedHosts().contains(host.name())) {
          addVm(host.name(), new Vm(0, 0, true), IDLE);
        }
        for (HostReport.Sample vm : host.vms.values()) {
          Optional<Chain> chain =
              demand.chain(vm.name(), HostState.staleBefore(now, config.slot()));
          String hold = null;
          if (claims.getOrDefault(vm.name(), 0L) > 1) {
            hold = "on either of two hosts until both report again";
          } else if (allowance.failedVms().contains(vm.name())) {
            hold = "since their moves failed";
          } else if (chain.isEmpty()) {
            hold = "and taken to be fully busy, for want of a recent reading";
          } else if (demand.of(vm.name()).slots() < config.warmUp()) {
            hold = "until they have readings in " + config.warmUp() + " slots";
          }
          if (hold != null) {
            note("Held in place, " + hold, vm.name());
          }
          addVm(
              vm.name(),
              new Vm(vm.cpus(), vm.memory().bytes(), vm.pinned() || hold != null),
              chain.orElse(FULL));
        }
      }
    }
    cluster =
        new Cluster(hosts, vms, config.shortagePenalty(), config.moveCost(), allowance.moves());
    drift = demand.drift();
  }

  private void addHost(ConsolidationConfig.Host host) {
    hostNames.add(host.name());
    hosts.add(
        new Host(
            host.cpus(),
            host.memory() == null ? Long.MAX_VALUE : host.memory().bytes(),
            host.idleWatts(),
            host.peakWatts(),
            host.sleepWatts()));
  }

  /** Adds a VM to the host that was added last. */
  private void addVm(String name, Vm vm, Chain chain) {
    vmNames.add(name);
    vms.add(vm);
    chains.add(chain);
    placement.add(hosts.size() - 1);
  }

  private void note(String text, String name) {
    namesByNote.computeIfAbsent(text, first -> new TreeSet<>()).add(name);
  }

  /** Wakes each host just before its first VM, and puts the empty ones to sleep at the end. */
  ConsolidationPlan solve() {
    Planner.Plan plan =
        Planner.plan(
            cluster, chains, drift, placement.stream().mapToInt(Integer::intValue).toArray());
    // The planner takes an empty host to be asleep already.
    double idling =
        awake.stream()
            .filter(host -> !placement.contains(host))
            .mapToDouble(host -> hosts.get(host).wakingWatts())
            .sum();
    ConsolidationPlan.Usage before =
        usage(plan.before().watts() + idling, plan.before().shortage(), awake.size());
    List<Step> steps = new ArrayList<>();
    for (Move move : plan.moves()) {
      if (awake.add(move.to())) {
        steps.add(new Step(Action.WAKE, hostNames.get(move.to()), null, null));
      }
      steps.add(
          new Step(
              Action.MIGRATE,
              hostNames.get(move.to()),
              vmNames.get(move.vm()),
              hostNames.get(move.from())));
      placement.set(move.vm(), move.to());
    }
    awake.stream()
        .filter(host -> !placement.contains(host))
        .forEach(host -> steps.add(new Step(Action.SLEEP, hostNames.get(host), null, null)));
    plan.draining()
        .ifPresent(
            host ->
                note(
                    "Needs more moves than one plan may make, and saves %.0f W once it sleeps"
                        .formatted(hosts.get(host).wakingWatts()),
                    hostNames.get(host)));
    ConsolidationPlan.Usage after =
        usage(plan.after().watts(), plan.after().shortage(), plan.after().awake());
    List<String> notes = new ArrayList<>();
    namesByNote.forEach((text, names) -> notes.add(text + ": " + String.join(", ", names)));
    return new ConsolidationPlan(
        List.copyOf(steps),
        before,
        after,
        Precision.round(before.watts() - after.watts(), 1),
        List.copyOf(notes));
  }

  private static ConsolidationPlan.Usage usage(double watts, double shortage, int awake) {
    return new ConsolidationPlan.Usage(
        Precision.round(watts, 1), Precision.round(shortage, 6), awake);
  }
}
