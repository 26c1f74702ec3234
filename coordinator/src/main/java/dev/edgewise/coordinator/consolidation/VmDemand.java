package dev.edgewise.coordinator.consolidation;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.HostReport;
import dev.edgewise.api.internal.ModelInfo;
import dev.edgewise.learning.consolidation.Chain;
import dev.edgewise.learning.consolidation.Drift;
import dev.edgewise.learning.consolidation.Planner;
import dev.edgewise.learning.consolidation.Vm;
import dev.edgewise.node.core.learning.LearnedModel;
import dev.edgewise.node.core.learning.Models;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * What is learned from the hosts' reports. Each VM is a model of its own, so that a report rewrites
 * only its own VMs on disk. This model holds what they share, and resetting it resets them all.
 */
final class VmDemand implements LearnedModel {
  private static final String NAME = "consolidation";
  private static final String VM_PREFIX = "vm.";

  record State(long samples, Drift.State drift) {}

  private final Models models;
  private final Duration slot;
  private final Map<String, LearnedVm> vms = new HashMap<>();
  private Drift drift = new Drift();
  private ForecastScore ofTotal = new ForecastScore();
  private long latestSlot = Long.MIN_VALUE;
  private long samples;
  private long refused;

  VmDemand(Models models, Duration slot, Instant now) {
    this.models = models;
    this.slot = slot;
    for (State saved : models.recover(NAME, State.class)) {
      samples = saved.samples();
      drift = new Drift(saved.drift());
    }
    models
        .recover(VM_PREFIX, LearnedVm.State.class)
        .forEach(saved -> vms.put(saved.name(), new LearnedVm(saved)));
    vms.values().forEach(vm -> vm.forgetTimeAfter(now.plus(Consolidator.CLOCK_SKEW)));
    vms.forEach((name, vm) -> models.add(VM_PREFIX + name, vm));
    models.add(NAME, this);
  }

  HostReport.Receipt learn(List<HostReport.Sample> report, Instant at) {
    long number = Math.floorDiv(at.toEpochMilli(), slot.toMillis());
    if (number > latestSlot) {
      drift.endSlot();
      scoreAndForecast();
      latestSlot = number;
    }
    // The drift is fitted to sums over one slot, which a late report would distort.
    Drift shared = number == latestSlot ? drift : new Drift(drift.state());
    List<String> refusals = new ArrayList<>();
    for (HostReport.Sample sample : report) {
      vms.computeIfAbsent(sample.name(), this::start)
          .read(sample, at, number, shared)
          .ifPresent(refusals::add);
    }
    samples += report.size() - refusals.size();
    refused += refusals.size();
    return new HostReport.Receipt(report.size() - refusals.size(), refusals);
  }

  /** Runs as the latest slot ends, so that no forecast has seen a reading of the slot it is for. */
  private void scoreAndForecast() {
    List<LearnedVm> read =
        vms.values().stream().filter(vm -> vm.wasLastReadIn(latestSlot)).toList();
    List<ForecastScore.Figures> errors = new ArrayList<>();
    read.forEach(vm -> vm.score().ifPresent(errors::add));
    errors.stream().reduce(ForecastScore.Figures::plus).ifPresent(ofTotal::add);
    double[] expected =
        Planner.expectedDemand(
            read.stream().map(vm -> new Vm(vm.cpus(), 0, false)).toList(),
            read.stream().map(vm -> vm.chain(drift.state())).toList(),
            drift.weight());
    for (int vm = 0; vm < expected.length; vm++) {
      read.get(vm).expect(latestSlot + 1, expected[vm]);
    }
  }

  private LearnedVm start(String name) {
    LearnedVm vm = new LearnedVm(name);
    models.add(VM_PREFIX + name, vm);
    return vm;
  }

  void countRefused(int readings) {
    refused += readings;
  }

  /** Makes room for the report's new VMs by forgetting those longest gone, or throws a 409. */
  void makeRoom(List<HostReport.Sample> report, Supplier<Set<String>> elsewhere) {
    long excess =
        vms.size()
            + report.stream().filter(vm -> !vms.containsKey(vm.name())).count()
            - HostReport.MAX_VMS;
    if (excess <= 0) {
      return;
    }
    Set<String> present = new HashSet<>(elsewhere.get());
    report.forEach(vm -> present.add(vm.name()));
    if (present.size() > HostReport.MAX_VMS) {
      throw new EdgewiseException(
          409, "the hosts may have " + HostReport.MAX_VMS + " VMs together");
    }
    List<LearnedVm.State> gone =
        vms.keySet().stream()
            .filter(name -> !present.contains(name))
            .map(name -> of(name).state())
            .sorted(Comparator.comparing(vm -> requireNonNullElse(vm.lastReading(), Instant.MIN)))
            .limit(excess)
            .toList();
    for (LearnedVm.State vm : gone) {
      vms.remove(vm.name());
      models.remove(VM_PREFIX + vm.name());
    }
  }

  LearnedVm of(String vm) {
    return requireNonNullElseGet(vms.get(vm), () -> new LearnedVm(vm));
  }

  /** Returns the VM's chain, unless no reading is that recent. */
  Optional<Chain> chain(String vm, Instant since) {
    return Optional.of(of(vm))
        .filter(learned -> learned.wasReadSince(since))
        .map(learned -> learned.chain(drift.state()));
  }

  double drift() {
    return drift.weight();
  }

  @Override
  public Counts counts() {
    return new Counts(samples, refused, Drift.PARAMETERS);
  }

  /** Compares forecasts of all VMs' demand together, which decides how many hosts are awake. */
  @Override
  public Optional<ModelInfo.Comparison> comparison() {
    return ofTotal.comparison();
  }

  @Override
  public State state() {
    return new State(samples, drift.state());
  }

  @Override
  public void reset() {
    vms.keySet().forEach(name -> models.remove(VM_PREFIX + name));
    vms.clear();
    drift = new Drift();
    ofTotal = new ForecastScore();
    samples = 0;
  }

  /** Takes itself and every VM off the node's list of models. */
  void close() {
    reset();
    models.remove(NAME);
  }
}
