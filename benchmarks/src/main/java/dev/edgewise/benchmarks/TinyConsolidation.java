package dev.edgewise.benchmarks;

import dev.edgewise.learning.consolidation.MadVm;
import dev.edgewise.learning.consolidation.Policy;
import dev.edgewise.learning.consolidation.Simulation;
import dev.edgewise.learning.consolidation.StaticPacking;
import dev.edgewise.learning.consolidation.Threshold;
import dev.edgewise.learning.consolidation.TinyCase;
import java.util.DoubleSummaryStatistics;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Each policy's cost over that of the exactly optimal policy, on the same draws of demand. */
public final class TinyConsolidation {
  private static final int CASES = 50;
  private static final int SLOTS = 5_000;

  private TinyConsolidation() {}

  public static void main(String[] arguments) {
    Map<String, DoubleSummaryStatistics> ratios = new TreeMap<>();
    for (int seed = 1; seed <= CASES; seed++) {
      TinyCase tiny = new TinyCase(seed);
      Simulation simulation = new Simulation(tiny.cluster(), tiny.draw(SLOTS));
      double optimum = cost(simulation, tiny.solve().policy());
      Map.of(
              "madvm", new MadVm(tiny.cluster()),
              "static", new StaticPacking(),
              "threshold", new Threshold(tiny.cluster()))
          .forEach(
              (name, policy) ->
                  ratios
                      .computeIfAbsent(name, first -> new DoubleSummaryStatistics())
                      .accept(cost(simulation, policy) / optimum));
    }
    ratios.forEach(
        (name, ratio) ->
            System.out.printf(
                Locale.ROOT,
                "%s: mean %.3f, worst %.3f%n",
                name,
                ratio.getAverage(),
                ratio.getMax()));
  }

  private static double cost(Simulation simulation, Policy policy) {
    return simulation.run(policy, (slot, moves) -> {}).cost();
  }
}
