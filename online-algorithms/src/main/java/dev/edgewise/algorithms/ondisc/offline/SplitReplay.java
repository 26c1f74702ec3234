package dev.edgewise.algorithms.ondisc.offline;

import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.simulation.Outcome;
import dev.edgewise.algorithms.ondisc.simulation.Piece;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import dev.edgewise.algorithms.ondisc.simulation.SizeKnowledge;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/**
 * One run of a policy, with the causes of each tenant's cost. Costs are in the run's steps.
 *
 * @param tenants their totals add up to the outcome's cost, and have no overhead
 */
public record SplitReplay(Outcome outcome, SortedMap<String, CostSplit> tenants) {

  public static SplitReplay run(Instance instance, Simulation.Settings settings) {
    return run(instance, settings, piece -> {}, released -> {});
  }

  /** As {@link Simulation#run}. Unless sizes are exact, it runs a second time with exact ones. */
  public static SplitReplay run(
      Instance instance,
      Simulation.Settings settings,
      Consumer<Piece> schedule,
      IntConsumer progress) {
    ScheduleCosts actual = new ScheduleCosts(instance, settings.speed());
    Outcome outcome = Simulation.run(instance, settings, actual.andThen(schedule), progress);
    ScheduleCosts informed = actual;
    if (settings.sizes() != SizeKnowledge.EXACT) {
      informed = new ScheduleCosts(instance, settings.speed());
      Simulation.run(
          instance,
          new Simulation.Settings(
              settings.policy(), settings.speed(), settings.fairnessShare(), SizeKnowledge.EXACT),
          informed,
          progress);
    }
    Map<String, CostSplit> costs = actual.byTenant();
    SortedMap<String, CostSplit> tenants = informed.byTenant();
    tenants.replaceAll(
        (tenant, exact) ->
            new CostSplit(
                exact.running(),
                exact.queueing(),
                exact.transfer(),
                requireNonNull(costs.get(tenant)).total() - exact.total(),
                0));
    return new SplitReplay(outcome, tenants);
  }

  /**
   * Splits what the same jobs really cost each tenant.
   *
   * @throws IllegalArgumentException unless it names exactly the instance's tenants
   */
  public SortedMap<String, CostSplit> explain(Map<String, Long> observed) {
    if (!observed.keySet().equals(tenants.keySet())) {
      throw new IllegalArgumentException(
          "costs were observed for the tenants %s, but the jobs are of %s"
              .formatted(observed.keySet(), tenants.keySet()));
    }
    SortedMap<String, CostSplit> explained = new TreeMap<>(tenants);
    explained.replaceAll(
        (tenant, replayed) ->
            new CostSplit(
                replayed.running(),
                replayed.queueing(),
                replayed.transfer(),
                replayed.misjudgedSize(),
                requireNonNull(observed.get(tenant)) - replayed.total()));
    return explained;
  }
}
