package dev.edgewise.cli.replay;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.offline.Certificate;
import dev.edgewise.algorithms.ondisc.simulation.Piece;
import dev.edgewise.algorithms.ondisc.simulation.SizeKnowledge;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.loadtests.jobs.CertificateFile;
import dev.edgewise.loadtests.jobs.CostBounds;
import dev.edgewise.loadtests.jobs.InstanceWriter;
import dev.edgewise.loadtests.jobs.JobReplay;
import dev.edgewise.loadtests.jobs.ReplayResult;
import dev.edgewise.loadtests.jobs.StaleReplay;
import dev.edgewise.loadtests.jobs.Workload;
import dev.edgewise.loadtests.report.Reportable;
import dev.edgewise.loadtests.stale.Conditions;
import dev.edgewise.loadtests.stale.DispatchRule;
import dev.edgewise.loadtests.trace.Formats;
import dev.edgewise.tables.input.Choices;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.OutputFiles;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "jobs",
    footer = {
      "%nExamples:",
      "  edgewise replay jobs trace.swf --limit 2000 --servers 8 --load 0.8",
      "  edgewise replay jobs sacct.txt --servers 3 --slots 4 --no-cloud --sizes hidden"
    },
    description = "Compare OnDisc and its baselines on a job trace.",
    sortOptions = false)
final class ReplayJobsCommand extends ReplaySubcommand {
  @Mixin WorkloadOptions input;
  @Mixin PolicyOption policy;

  @Option(
      names = "--sizes",
      paramLabel = "WHAT",
      description =
          "What policies know of a job's size: exact, hidden (they learn it by kind) or requested (the time asked for). Default: exact.")
  @Nullable String sizes;

  @Option(
      names = "--speed",
      paramLabel = "S",
      description = "Run the policies' servers this much faster than the optimum's. Default: 1.")
  double speed = 1;

  @Option(
      names = "--fairness",
      paramLabel = "SHARE",
      description = "Share of each server that OnDisc gives its oldest job. Default: 0.")
  double fairness;

  @Mixin KnowledgeOptions knowledge;

  @Option(
      names = "--no-bounds",
      description = "Skip the lower bound and the optimum, and so the ratios.")
  boolean noBounds;

  @Option(
      names = "--certificate",
      paramLabel = "IN.json",
      description = "Check a saved certificate instead of searching for one.")
  @Nullable Path certificateIn;

  @Option(
      names = "--save-certificate",
      paramLabel = "OUT.json",
      description = "Write the prices that prove the lower bound.")
  @Nullable Path certificateOut;

  @Option(
      names = "--save-instance",
      paramLabel = "OUT.json",
      description = "Write the servers and jobs that were replayed.")
  @Nullable Path instanceOut;

  @Override
  Reportable replay(Progress progress) {
    Optional<Conditions> conditions = knowledge.conditions(input.seed.value);
    try {
      return conditions.isPresent()
          ? runStale(conditions.get(), progress)
          : run(parseReplay(), progress);
    } catch (ArithmeticException overflow) {
      throw new UsageException(
          "times or costs do not fit 64 bits; use a longer tick or smaller weights", overflow);
    }
  }

  private JobReplay parseReplay() {
    if (!Double.isFinite(speed)) {
      throw new UsageException("--speed must be a number, not " + speed);
    }
    List<Policy> policies = policies(policy, List.of(Policy.values()), Policy::named);
    SizeKnowledge told =
        sizes == null
            ? SizeKnowledge.EXACT
            : Choices.named("--sizes", sizes, List.of(SizeKnowledge.values()), Formats::label);
    return Flags.accepted(
        () -> new JobReplay(policies, Speed.of(BigDecimal.valueOf(speed)), fairness, told));
  }

  private void checkFiles() {
    if (noBounds && (certificateIn != null || certificateOut != null)) {
      throw new UsageException("--no-bounds leaves no certificate to check or save");
    }
    OutputFiles.checkTargets(
        Stream.of(instanceOut, certificateOut, scheduleOut).filter(Objects::nonNull).toList(),
        Stream.concat(input.files().stream(), Stream.ofNullable(certificateIn)).toList());
  }

  private Workload read(Progress progress) {
    checkFiles();
    Workload workload = input.read(progress);
    writeIfAsked(instanceOut, out -> InstanceWriter.write(workload, out));
    return workload;
  }

  private ReplayResult runStale(Conditions conditions, Progress progress) {
    if (speed != 1 || fairness != 0 || scheduleOut != null) {
      throw new UsageException(
          "--speed, --fairness and --schedule do not go with --board-delay, --noise, --slowdown or --caution");
    }
    if (sizes != null) {
      throw new UsageException(
          "--sizes does not go with --board-delay, --noise, --slowdown or --caution, which blur sizes their own way");
    }
    boolean slowed = conditions.slowdown() > 1;
    if (slowed && (certificateIn != null || certificateOut != null)) {
      throw new UsageException("--slowdown leaves no certificate to check or save");
    }
    List<DispatchRule> policies =
        policies(policy, List.of(DispatchRule.values()), DispatchRule::named);
    Workload workload = read(progress);
    if (slowed && !workload.instance().servers().get(0).queue()) {
      throw new UsageException(
          "--slowdown needs the first server to be an edge server, not a cloud");
    }
    CostBounds bounds =
        noBounds || slowed ? CostBounds.NONE : bounds(workload.instance(), progress);
    return new StaleReplay(policies, conditions).run(workload, bounds, progress);
  }

  private ReplayResult run(JobReplay replay, Progress progress) {
    Workload workload = read(progress);
    if (replay.sizes() == SizeKnowledge.REQUESTED && workload.requestedTimes() == 0) {
      output
          .command()
          .getErr()
          .println(
              "edgewise: no job of this input has a requested time, so --sizes requested is the same as hidden");
    }
    CostBounds bounds = noBounds ? CostBounds.NONE : bounds(workload.instance(), progress);
    if (output.wantsReport()) {
      extraCharts.add(replay.timeline(workload.instance()));
    }
    List<Piece> pieces = new ArrayList<>();
    ReplayResult result =
        replay.run(workload, bounds, scheduleOut == null ? piece -> {} : pieces::add, progress);
    writeIfAsked(scheduleOut, out -> replay.writeSchedule(pieces, workload.instance(), out));
    return result;
  }

  private CostBounds bounds(Instance instance, Progress progress) {
    Certificate certificate =
        certificateIn == null
            ? CostBounds.certify(instance, progress)
            : CertificateFile.read(certificateIn, instance);
    writeIfAsked(certificateOut, out -> CertificateFile.write(certificate, instance, out));
    try {
      return CostBounds.of(instance, certificate, progress);
    } catch (IllegalArgumentException unfit) {
      throw new UsageException(certificateIn + ": " + unfit.getMessage(), unfit);
    }
  }
}
