package dev.edgewise.benchmarks.consolidation;

import dev.edgewise.learning.consolidation.Cluster;
import dev.edgewise.learning.consolidation.Hindsight;
import dev.edgewise.learning.consolidation.MadVm;
import dev.edgewise.learning.consolidation.Move;
import dev.edgewise.learning.consolidation.Policy;
import dev.edgewise.learning.consolidation.Simulation;
import dev.edgewise.learning.consolidation.Simulation.Outcome;
import dev.edgewise.learning.consolidation.StaticPacking;
import dev.edgewise.loadtests.vms.VmFormat;
import dev.edgewise.loadtests.vms.VmTrace;
import dev.edgewise.tables.input.DataFiles;
import dev.edgewise.tables.input.Progress;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Splits the gap between MadVM and the lower bound on a trace, by taking away the bound's
 * advantages one at a time. Every row is scored by the replay's own {@link Simulation}. A row with
 * settings gets those that turn out best on the trace, which flatters it and not MadVM.
 */
public final class Gap {
  private final double[][] slots;
  private final Cluster cluster;
  private final Cluster freeMoves;
  private final double bound;

  private Gap(double[][] slots) {
    this.slots = slots;
    int vms = slots[0].length;
    cluster = Cluster.standard(vms, (vms + 3) / 4, 4);
    freeMoves = new Cluster(cluster.hosts(), cluster.vms(), cluster.shortagePenalty(), 0, vms);
    bound = Hindsight.lowerBound(cluster, slots);
  }

  public static void main(String[] arguments) {
    if (arguments.length == 0) {
      throw new IllegalArgumentException("name the files or the directory of a trace of VMs");
    }
    List<Path> files = DataFiles.expand(Stream.of(arguments).map(Path::of).toList());
    VmTrace trace =
        VmTrace.read(files, VmFormat.of(null, files), Integer.MAX_VALUE, Progress.SILENT);
    new Gap(trace.slots()).print();
  }

  private void print() {
    System.out.printf(Locale.ROOT, "lower bound: %.0f%n", bound);
    double[] certain = new double[cluster.vms().size()];
    print(
        "knows all demand, free moves",
        follow(freeMoves, slot -> Repacking.of(cluster, slots[slot], certain)));
    print("knows all demand, real moves", bestOffline());
    print("knows every slot but the next, free moves", bestRepacking(true));
    print("knows the past, free moves", bestRepacking(false));
    print("madvm", run(cluster, new MadVm(cluster)));
    print("static", run(cluster, new StaticPacking()));
  }

  private void print(String name, Outcome outcome) {
    System.out.printf(
        Locale.ROOT,
        "%s: cost %.0f, ratio %.3f, hosts awake %.2f, shortage costs %.0f, moves %.2f%n",
        name,
        outcome.cost(),
        outcome.cost() / bound,
        outcome.awake(),
        outcome.shortage() * cluster.shortagePenalty(),
        outcome.moves());
  }

  private Outcome bestOffline() {
    int[] start = new Simulation(cluster, slots).start();
    return cheapest(
        DoubleStream.of(0, 0.15, 0.3, 0.45, 0.6)
            .mapToObj(spare -> OfflineSearch.schedule(cluster, slots, start, spare))
            .map(schedule -> follow(cluster, slot -> schedule[slot])));
  }

  private Outcome bestRepacking(boolean ahead) {
    return cheapest(
        Stream.of(12, 24, 48, 96)
            .flatMap(
                reach ->
                    Stream.of(1.0, 1.3, 1.6).map(caution -> new Estimates(ahead, reach, caution)))
            .map(known -> follow(freeMoves, slot -> repacked(known, slot))));
  }

  private int[] repacked(Estimates known, int slot) {
    return Repacking.of(cluster, known.means(slots, slot), known.variances(slots, slot));
  }

  private static Outcome cheapest(Stream<Outcome> outcomes) {
    return outcomes.min(Comparator.comparingDouble(Outcome::cost)).orElseThrow();
  }

  private Outcome follow(Cluster rules, IntFunction<int[]> placementBySlot) {
    return run(
        rules,
        new Policy() {
          private int nextSlot;

          @Override
          public void observe(double[] utilisation) {
            nextSlot++;
          }

          @Override
          public List<Move> decide(int[] placement) {
            int[] wanted = placementBySlot.apply(nextSlot);
            return IntStream.range(0, placement.length)
                .filter(vm -> wanted[vm] != placement[vm])
                .mapToObj(vm -> new Move(vm, placement[vm], wanted[vm]))
                .toList();
          }
        });
  }

  private Outcome run(Cluster rules, Policy policy) {
    return new Simulation(rules, slots).run(policy, (slot, moves) -> {});
  }
}
