package dev.edgewise.cli.replay;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.cli.options.UsageException;
import dev.edgewise.cli.replay.ReplaySubcommand.FormatOption;
import dev.edgewise.cli.replay.ReplaySubcommand.LimitOption;
import dev.edgewise.cli.replay.ReplaySubcommand.SeedOption;
import dev.edgewise.learning.consolidation.Cluster;
import dev.edgewise.loadtests.report.Reportable;
import dev.edgewise.loadtests.trace.Formats;
import dev.edgewise.loadtests.vms.VmFormat;
import dev.edgewise.loadtests.vms.VmPolicy;
import dev.edgewise.loadtests.vms.VmReplay;
import dev.edgewise.loadtests.vms.VmTrace;
import dev.edgewise.tables.input.Choices;
import dev.edgewise.tables.input.Progress;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "vms",
    footer = {"%nExample:", "  edgewise replay vms --daily 40 --days 3"},
    description = "Compare MadVM with static packing and threshold migration.",
    sortOptions = false)
final class ReplayVmsCommand extends ReplaySubcommand {
  @Parameters(
      paramLabel = "FILE",
      description = "Files or directories; each file is one VM, and *.gz is unpacked.")
  List<Path> paths = List.of();

  @Mixin FormatOption format;
  @Mixin LimitOption limit;

  @Option(
      names = "--daily",
      paramLabel = "VMS",
      description = "In place of files, generate this many VMs with a daily cycle.")
  @Nullable Integer daily;

  @Option(names = "--days", paramLabel = "N", description = "Days to generate. Default: 3.")
  @Nullable Integer days;

  @Option(
      names = "--noise",
      paramLabel = "SHARE",
      description = "The deviation of generated demand around its cycle. Default: 0.05.")
  @Nullable Double noise;

  @Mixin SeedOption seed = new SeedOption(1);

  @Option(
      names = "--hosts",
      paramLabel = "N",
      description = "Each holds four full VMs. Default: enough for all.")
  @Nullable Integer hosts;

  @Option(
      names = "--max-moves",
      paramLabel = "N",
      description = "Migrations in one slot. Default: one for every 50 VMs, and at least one.")
  @Nullable Integer maxMoves;

  @Option(
      names = "--penalty",
      paramLabel = "WATTS",
      description = "The cost of a whole host's worth of shortage. Default: ${DEFAULT-VALUE}.")
  double penalty = Cluster.SHORTAGE_PENALTY;

  @Mixin PolicyOption policy;

  @Override
  Reportable replay(Progress progress) {
    List<VmPolicy> policies = policies(policy, VmPolicy.values(), Formats::label);
    checkFlags();
    VmReplay replay =
        new VmReplay(trace(inputs(paths), progress), hosts, maxMoves, penalty, progress);
    Reportable result = replay.compare(policies);
    writeIfAsked(scheduleOut, out -> replay.writeSchedule(policies.get(0), out));
    return result;
  }

  private VmTrace trace(List<Path> files, Progress progress) {
    if (daily != null) {
      return VmTrace.daily(
          daily, requireNonNullElse(days, 3), requireNonNullElse(noise, 0.05), seed.value);
    }
    return VmTrace.read(files, VmFormat.of(format.name, files), limit.value(), progress);
  }

  private void checkFlags() {
    if (paths.isEmpty() == (daily == null)) {
      throw new UsageException("give either the files of a trace or --daily VMS");
    }
    if (daily == null
        ? days != null || noise != null
        : format.name != null || limit.given != null) {
      throw new UsageException(
          "--days and --noise go with --daily; --format and --limit with files");
    }
    limit.checkAtLeast(1);
    Choices.within("--daily", daily, 1, VmTrace.MAX_VMS);
    Choices.within("--days", days, 1, 3_650);
    Choices.within("--noise", noise, 0, 1);
    Choices.within("--hosts", hosts, 1, VmTrace.MAX_VMS);
    Choices.within("--max-moves", maxMoves, 1, VmTrace.MAX_VMS);
    Choices.within("--penalty", penalty, 0, 1_000_000_000);
  }
}
