package dev.edgewise.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.edgewise.advice.AdviceFiles;
import dev.edgewise.advice.ColumnMapping;
import dev.edgewise.advice.Evaluation;
import dev.edgewise.benchmarks.PlainCsv.Row;
import dev.edgewise.learning.advice.Objective;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/** The published tables of runs, each with enough variants and seeds for about 300 searches. */
enum AdviceTable {
  SCOUT("scout", "scout_multinode.csv", Objective.COST, 8, 2),
  CHERRYPICK("cherrypick", "cherrypick.csv", Objective.COST, 16, 4),
  // On cost alone, one machine suits nearly all of its workloads.
  LUMOS("lumos", "lumos_singlenode.csv", Objective.COST_TIME, 4, 1);

  static final String PRICES = "vm_types.csv";

  private static final double PRICE_SPREAD = 0.15;
  private static final int SCORING_SEEDS = 50;

  final String file;
  private final String priceList;
  private final Objective objective;
  private final int variants;
  private final int seeds;

  AdviceTable(String priceList, String file, Objective objective, int variants, int seeds) {
    this.priceList = priceList;
    this.file = file;
    this.objective = objective;
    this.variants = variants;
    this.seeds = seeds;
  }

  /** Returns it as {@code advise --evaluate} reads it. */
  Evaluation forScoring(Path directory) {
    return read(directory.resolve(file), directory.resolve(PRICES), 1, SCORING_SEEDS);
  }

  /** Returns its machine types by name. */
  Map<String, Row> machines(Path directory) throws IOException {
    Map<String, Row> machines = new TreeMap<>();
    PlainCsv.read(directory.resolve(PRICES)).stream()
        .filter(row -> row.text("table").equals(priceList))
        .forEach(row -> machines.put(row.text("vm_type"), row));
    return machines;
  }

  /**
   * Returns variants of it, so that a few workloads cannot teach the constants where their optima
   * lie. Each has its own prices, and every second one has an emulated shortage of memory.
   */
  List<Evaluation> forChoosing(Path directory) throws IOException {
    Map<String, Row> machines = machines(directory);
    List<Row> runs = PlainCsv.read(directory.resolve(file));
    Random random = new Random(1);
    List<Evaluation> evaluations = new ArrayList<>();
    Path runsFile = Files.createTempFile("runs", ".csv");
    Path pricesFile = Files.createTempFile("prices", ".csv");
    try {
      for (int i = 0; i < variants; i++) {
        PlainCsv.write(runsFile, i % 2 == 0 ? runs : shortOfMemory(runs, machines, random));
        PlainCsv.write(pricesFile, repriced(machines.values(), random));
        evaluations.add(read(runsFile, pricesFile, 2 + i, seeds));
      }
    } finally {
      Files.delete(runsFile);
      Files.delete(pricesFile);
    }
    return evaluations;
  }

  private static List<Row> repriced(Collection<Row> machines, Random random) {
    Map<String, Double> factors = new HashMap<>();
    List<Row> repriced = new ArrayList<>();
    for (Row machine : machines) {
      double factor =
          factors.computeIfAbsent(
              machine.text("provider") + " " + machine.text("family"),
              family -> Math.exp(PRICE_SPREAD * random.nextGaussian()));
      repriced.add(machine.with("usd_per_hour", factor * machine.number("usd_per_hour")));
    }
    return repriced;
  }

  /**
   * Each workload needs the memory of one of the smaller half of the configurations. With less it
   * is slower, about in proportion, and with less than half it fails.
   */
  private static List<Row> shortOfMemory(List<Row> runs, Map<String, Row> machines, Random random) {
    ToDoubleFunction<Row> memory =
        run ->
            run.number("nodes")
                * requireNonNull(machines.get(run.text("vm_type"))).number("memory_gib");
    double[] memories = runs.stream().mapToDouble(memory).sorted().toArray();
    Map<String, Double> needs = new HashMap<>();
    List<Row> changed = new ArrayList<>();
    for (Row run : runs) {
      double need =
          needs.computeIfAbsent(
              run.text("workload"), first -> memories[random.nextInt(memories.length / 2)]);
      double shortage = Math.max(1, need / memory.applyAsDouble(run));
      Row slower =
          run.with(
              "runtime_s", run.number("runtime_s") * Math.pow(shortage, 0.5 + random.nextDouble()));
      changed.add(shortage > 2 ? slower.with("completed", 0) : slower);
    }
    return changed;
  }

  private Evaluation read(Path runs, Path prices, long seed, int searches) {
    AdviceFiles files = new AdviceFiles(runs, prices, null, new ColumnMapping(List.of()));
    return new Evaluation(files, objective, false, seed, searches, Progress.SILENT);
  }
}
