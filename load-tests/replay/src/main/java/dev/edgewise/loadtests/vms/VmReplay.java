package dev.edgewise.loadtests.vms;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.learning.consolidation.Cluster;
import dev.edgewise.learning.consolidation.Hindsight;
import dev.edgewise.learning.consolidation.Move;
import dev.edgewise.learning.consolidation.Simulation;
import dev.edgewise.loadtests.trace.Formats;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.CsvOutput;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Runs consolidation policies on a trace, on hosts that each hold four full VMs. */
public final class VmReplay {
  private static final int VMS_PER_HOST = 4;
  private static final MathContext DIGITS = new MathContext(9);

  private final VmTrace trace;
  private final Cluster cluster;
  private final Simulation simulation;
  private final Progress progress;

  /** By default there are just enough hosts for all VMs at full demand, and 2% may move. */
  public VmReplay(
      VmTrace trace,
      @Nullable Integer hosts,
      @Nullable Integer maxMoves,
      double penalty,
      Progress progress) {
    int vms = trace.names().size();
    Cluster standard =
        Cluster.standard(
            vms, requireNonNullElse(hosts, (vms + VMS_PER_HOST - 1) / VMS_PER_HOST), VMS_PER_HOST);
    this.trace = trace;
    this.cluster =
        new Cluster(
            standard.hosts(),
            standard.vms(),
            penalty,
            standard.moveCost(),
            requireNonNullElse(maxMoves, standard.maxMoves()));
    this.simulation = new Simulation(cluster, trace.slots());
    this.progress = progress;
  }

  public VmResult compare(List<VmPolicy> policies) {
    double bound = Hindsight.lowerBound(cluster, trace.slots());
    OptionalDouble optimum = Hindsight.optimum(cluster, trace.slots(), simulation.start());
    return new VmResult(
        trace.records(),
        trace.skipped(),
        trace.names().size(),
        cluster.hosts().size(),
        trace.slots().length,
        cluster.maxMoves(),
        rounded(bound),
        optimum.isPresent() ? rounded(optimum.getAsDouble()) : null,
        policies.stream().map(policy -> line(policy, optimum.orElse(bound))).toList());
  }

  /** Writes where each VM starts, with an empty {@code from}, and then each move. */
  public void writeSchedule(VmPolicy policy, Writer out) throws IOException {
    try (CsvOutput csv = new CsvOutput(out, "slot", "vm", "from", "to")) {
      int[] start = simulation.start();
      for (int vm = 0; vm < start.length; vm++) {
        csv.row(Simulation.WARM_UP, trace.names().get(vm), "", start[vm]);
      }
      simulation.run(
          policy.create(cluster),
          (slot, moves) -> {
            progress.report("writing the schedule", slot, trace.slots().length);
            for (Move move : moves) {
              csv.row(slot, trace.names().get(move.vm()), move.from(), move.to());
            }
          });
    }
  }

  private VmResult.Line line(VmPolicy policy, double best) {
    Simulation.Outcome outcome =
        simulation.run(
            policy.create(cluster),
            (slot, moves) -> progress.report(Formats.label(policy), slot, trace.slots().length));
    return new VmResult.Line(
        Formats.label(policy),
        rounded(outcome.cost()),
        rounded(outcome.cost() / best),
        rounded(outcome.watts()),
        rounded(outcome.shortage() / trace.names().size()),
        rounded(outcome.moves()),
        rounded(outcome.awake()));
  }

  private static BigDecimal rounded(double value) {
    return BigDecimal.valueOf(value).round(DIGITS);
  }
}
