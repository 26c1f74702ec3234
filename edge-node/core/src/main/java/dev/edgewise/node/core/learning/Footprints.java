package dev.edgewise.node.core.learning;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.internal.Footprint;
import dev.edgewise.api.internal.ModelInfo;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.model.run.ResourceUsage;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What each kind of command keeps busy on this machine, learned from its attempts' own figures. */
public final class Footprints implements LearnedModel {
  private static final String NAME = "footprints";
  private static final int MAX_KINDS = 1_024;
  private static final int NUMBERS_PER_KIND = 4;

  /** The weight of the latest run in a kind's figures. */
  private static final double GAIN = 0.3;

  /**
   * Part of each request counts as processor time, so a job fills the disk before it only waits.
   */
  private static final double WAIT_AT_FULL_DISK = 0.5;

  /** Only a run for which the two forecasts differ by this much tells which is better. */
  private static final double LEAST_DIFFERENCE = 0.1;

  private static final int LEAST_COMPARED = 10;
  private static final int MOST_COMPARED = 100;

  /**
   * One attempt that has ended.
   *
   * @param crowding the mean load on each resource while it ran, taken as at least 1
   */
  public record Run(long micros, ResourceUsage usage, Footprint crowding, boolean succeeded) {}

  /**
   * One kind. The times are logarithms of microseconds, and zero until a run has succeeded.
   *
   * @param cores how many it uses alone
   * @param disk the share of its time for which it waits for the disk, alone
   * @param timeAlone its run time without the slowdown that this model expects
   * @param time its run time as it was
   */
  public record Kind(String name, double cores, double disk, double timeAlone, double time) {}

  /** The mean errors of both forecasts of run times, as logarithms. */
  public record Errors(long runs, double own, double baseline) {
    Errors and(double nextOwn, double nextBaseline) {
      double gain = 1.0 / (double) Math.min(runs + 1, MOST_COMPARED);
      return new Errors(runs + 1, toward(own, nextOwn, gain), toward(baseline, nextBaseline, gain));
    }
  }

  /** The kinds come with the most recently seen last. */
  public record State(long samples, List<Kind> kinds, Errors errors) {}

  private final int cores;
  private final Map<String, Kind> kinds = new LinkedHashMap<>();
  private Errors errors = new Errors(0, 0, 0);
  private long samples;
  private long refused;

  /** Takes the number of the machine's cores. */
  public Footprints(int cores) {
    this.cores = cores;
  }

  /** Takes up what was learned before, and has it saved from now on. */
  public void join(Models models) {
    for (State saved : models.recover(NAME, State.class)) {
      saved.kinds().forEach(this::keep);
      samples = saved.samples();
      errors = saved.errors();
    }
    models.add(NAME, this);
  }

  public Optional<Footprint> of(String kind) {
    return Optional.ofNullable(kinds.get(kind))
        .map(
            known ->
                new Footprint(
                    Math.min(1, known.cores() / cores),
                    Math.min(1, known.disk() / WAIT_AT_FULL_DISK)));
  }

  public void learn(String name, Run run) {
    Kind before = kinds.get(name);
    Duration processorTime = run.usage().processorTime();
    if (processorTime == null || run.micros() <= 0) {
      refused++;
      // Known to be unknown, or the queue would try it early again and again.
      keep(requireNonNullElse(before, new Kind(name, 0, 0, 0, 0)));
      return;
    }
    samples++;
    Kind seen = measure(name, run, (double) Durations.toMicros(processorTime));
    Kind after =
        before == null
            ? seen
            : new Kind(
                name,
                toward(before.cores(), seen.cores(), GAIN),
                toward(before.disk(), seen.disk(), GAIN),
                before.timeAlone(),
                before.time());
    keep(run.succeeded() ? withTime(after, requireNonNullElse(before, after), run) : after);
  }

  /** Takes out of a run the time that it lost to its neighbours. */
  private Kind measure(String name, Run run, double processorMicros) {
    ResourceUsage.Pressure pressure =
        requireNonNullElse(
            run.usage().pressure(), new ResourceUsage.Pressure(Duration.ZERO, Duration.ZERO));
    double micros = (double) run.micros();
    double forDisk = Math.min(micros, (double) Durations.toMicros(pressure.disk()));
    double ownDisk = forDisk / run.crowding().disk();
    double lost = (double) Durations.toMicros(pressure.processor()) + forDisk - ownDisk;
    double alone = Math.max(micros - lost, Math.max(1, Math.max(ownDisk, processorMicros / cores)));
    return new Kind(name, processorMicros / alone, ownDisk / alone, 0, 0);
  }

  /** Scores what was expected of a run before it, and then learns its time. */
  private Kind withTime(Kind kind, Kind before, Run run) {
    double time = Math.log((double) run.micros());
    double slowdown =
        Math.log1p(
            Math.min(1, before.cores()) * (run.crowding().processor() - 1)
                + before.disk() * (run.crowding().disk() - 1));
    boolean isFirst = before.time() == 0;
    double expected = before.timeAlone() + slowdown;
    if (!isFirst && Math.abs(expected - before.time()) >= LEAST_DIFFERENCE) {
      errors = errors.and(Math.abs(time - expected), Math.abs(time - before.time()));
    }
    double gain = isFirst ? 1 : GAIN;
    return new Kind(
        kind.name(),
        kind.cores(),
        kind.disk(),
        toward(before.timeAlone(), time - slowdown, gain),
        toward(before.time(), time, gain));
  }

  private static double toward(double from, double to, double gain) {
    return from + gain * (to - from);
  }

  private void keep(Kind kind) {
    kinds.remove(kind.name());
    kinds.put(kind.name(), kind);
    if (kinds.size() > MAX_KINDS) {
      kinds.remove(kinds.keySet().iterator().next());
    }
  }

  @Override
  public Counts counts() {
    return new Counts(samples, refused, kinds.size() * NUMBERS_PER_KIND);
  }

  @Override
  public State state() {
    return new State(samples, List.copyOf(kinds.values()), errors);
  }

  @Override
  public Optional<ModelInfo.Comparison> comparison() {
    return errors.runs() < LEAST_COMPARED
        ? Optional.empty()
        : Optional.of(
            new ModelInfo.Comparison(
                "a forecast that ignores a job's neighbours", errors.own(), errors.baseline()));
  }

  @Override
  public void reset() {
    kinds.clear();
    errors = new Errors(0, 0, 0);
    samples = 0;
    refused = 0;
  }
}
