package dev.edgewise.coordinator.consolidation;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.internal.HostReport;
import dev.edgewise.api.internal.ModelInfo;
import dev.edgewise.learning.consolidation.Chain;
import dev.edgewise.learning.consolidation.DemandModel;
import dev.edgewise.learning.consolidation.Drift;
import dev.edgewise.node.core.learning.LearnedModel;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One VM's demand model. It learns a slot's mean when a reading for a later slot comes. */
final class LearnedVm implements LearnedModel {
  /** The slot that is still being filled. */
  record OpenSlot(long number, double sum, long readings) {
    double mean() {
      return sum / readings;
    }
  }

  record State(
      String name,
      long samples,
      long slots,
      @Nullable Instant lastReading,
      @Nullable OpenSlot open,
      DemandModel.State demand) {}

  private final String name;
  private DemandModel model = new DemandModel();
  private VmForecasts forecasts = new VmForecasts();
  private double cpus = 1;
  private long samples;
  private long refused;
  private long slots;
  private @Nullable Instant lastReading;
  private @Nullable OpenSlot open;

  LearnedVm(String name) {
    this.name = name;
  }

  LearnedVm(State state) {
    name = state.name();
    model = new DemandModel(state.demand());
    samples = state.samples();
    slots = state.slots();
    lastReading = state.lastReading();
    open = state.open();
  }

  /**
   * Forgets a last reading that is dated in the future, or every later one would look out of order.
   */
  void forgetTimeAfter(Instant latest) {
    if (lastReading != null && lastReading.isAfter(latest)) {
      lastReading = null;
    }
  }

  /** Returns why the reading was refused, if it was. */
  Optional<String> read(HostReport.Sample sample, Instant at, long slot, Drift drift) {
    Double utilisation = sample.utilisation();
    if (utilisation == null) {
      return refuse("it has no utilisation");
    }
    if (!DemandModel.accepts(utilisation)) {
      return refuse(
          "the utilisation must be a share of its CPUs, like 0.35 and at most 2, not "
              + utilisation);
    }
    if (lastReading != null && !at.isAfter(lastReading)) {
      return refuse("it already has a reading of that time or later");
    }
    if (open != null && open.number() == slot) {
      open = new OpenSlot(slot, open.sum() + utilisation, open.readings() + 1);
    } else {
      if (open != null) {
        model.observe(open.mean(), drift);
        // One missed slot is jitter, for a host that reports once a slot.
        if (Math.abs(slot - open.number()) > 2) {
          model.skip();
        }
      }
      open = new OpenSlot(slot, utilisation, 1);
      slots++;
    }
    cpus = sample.cpus();
    lastReading = at;
    samples++;
    return Optional.empty();
  }

  private Optional<String> refuse(String reason) {
    refused++;
    return Optional.of(name + ": " + reason);
  }

  long slots() {
    return slots;
  }

  /** Returns its size in the last good reading. */
  double cpus() {
    return cpus;
  }

  boolean wasLastReadIn(long slot) {
    return open != null && open.number() == slot;
  }

  boolean wasReadSince(Instant since) {
    return open != null && lastReading != null && !lastReading.isBefore(since);
  }

  /** Returns the chain as if the open slot had ended. There must be one. */
  Chain chain(Drift.State drift) {
    DemandModel ahead = new DemandModel(model.state());
    ahead.observe(requireNonNull(open).mean(), new Drift(drift));
    return ahead.chain();
  }

  /** Scores the open slot, which has ended, and returns the errors in CPUs if it was forecast. */
  Optional<ForecastScore.Figures> score() {
    OpenSlot ended = requireNonNull(open);
    return forecasts.settle(ended.number(), ended.mean()).map(errors -> errors.times(cpus));
  }

  /** Notes the CPUs that the planner expects it to use in a slot that has no reading yet. */
  void expect(long slot, double demand) {
    forecasts.expect(slot, demand / cpus);
  }

  @Override
  public Optional<ModelInfo.Comparison> comparison() {
    return forecasts.comparison();
  }

  @Override
  public Counts counts() {
    return new Counts(samples, refused, DemandModel.PARAMETERS);
  }

  @Override
  public State state() {
    return new State(name, samples, slots, lastReading, open, model.state());
  }

  @Override
  public void reset() {
    model = new DemandModel();
    forecasts = new VmForecasts();
    samples = 0;
    slots = 0;
    lastReading = null;
    open = null;
  }
}
