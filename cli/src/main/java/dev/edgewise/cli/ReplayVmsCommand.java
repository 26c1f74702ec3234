package dev.edgewise.cli;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.learning.consolidation.Cluster;
import dev.edgewise.loadtests.vms.VmFormat;
import dev.edgewise.loadtests.vms.VmPolicy;
import dev.edgewise.loadtests.vms.VmReplay;
import dev.edgewise.loadtests.vms.VmResult;
import dev.edgewise.loadtests.vms.VmTrace;
import dev.edgewise.tables.input.InputFiles;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.OutputFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code edgewise replay vms}. */
@Command(
    name = "vms",
    footer = {"%nExample:", "  edgewise replay vms --daily 40 --days 3"},
    description = "Compare MadVM with static packing and threshold migration.",
    sortOptions = false)
final class ReplayVmsCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(
      paramLabel = "FILE",
      description = "Files or directories; each file is one VM, and *.gz is unpacked.")
  List<Path> paths = List.of();

  @Option(
      names = "--format",
      paramLabel = "NAME",
      description = "planetlab or bitbrains. Default: by file name.")
  @Nullable String format;

  @Option(names = "--limit", paramLabel = "N", description = "Use the N earliest samples of all.")
  @Nullable Integer limit;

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

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Fixes generated demand. Default: ${DEFAULT-VALUE}.")
  long seed = 1;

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

  @Option(
      names = "--policy",
      paramLabel = "NAME",
      split = ",",
      description = "madvm, static or threshold. Repeatable. Default: all.")
  List<String> policyNames = new ArrayList<>();

  @Option(
      names = "--schedule",
      paramLabel = "OUT.csv",
      description = "Write the first placement and each move. Needs exactly one --policy.")
  @Nullable Path scheduleOut;

  @Mixin ResultOptions output;

  @Override
  public Integer call() throws IOException {
    List<VmPolicy> policies =
        Flags.policies(policyNames, List.of(VmPolicy.values()), VmPolicy::named, scheduleOut);
    checkFlags();
    List<Path> files = InputFiles.expand(paths);
    OutputFiles.checkTargets(Stream.ofNullable(scheduleOut).toList(), files);
    Progress progress = new ProgressLines(spec.commandLine().getErr(), System::nanoTime);
    VmReplay replay = new VmReplay(trace(files, progress), hosts, maxMoves, penalty, progress);
    VmResult result = replay.compare(policies);
    if (scheduleOut != null) {
      OutputFiles.write(scheduleOut, out -> replay.writeSchedule(policies.get(0), out));
    }
    output.show(result);
    return 0;
  }

  private VmTrace trace(List<Path> files, Progress progress) {
    if (daily != null) {
      return VmTrace.daily(
          daily, requireNonNullElse(days, 3), requireNonNullElse(noise, 0.05), seed);
    }
    VmFormat chosen = format == null ? VmFormat.of(files) : VmFormat.named(format);
    return VmTrace.read(files, chosen, requireNonNullElse(limit, Integer.MAX_VALUE), progress);
  }

  private void checkFlags() {
    if (paths.isEmpty() == (daily == null)) {
      throw new UsageException("give either the files of a trace or --daily VMS");
    }
    if (daily == null ? days != null || noise != null : format != null || limit != null) {
      throw new UsageException(
          "--days and --noise go with --daily; --format and --limit with files");
    }
    Flags.atLeast("--limit", limit, 1);
    Flags.within("--daily", daily, 1, VmTrace.MAX_VMS);
    Flags.within("--days", days, 1, 3_650);
    Flags.within("--noise", noise, 0, 1);
    Flags.within("--hosts", hosts, 1, VmTrace.MAX_VMS);
    Flags.within("--max-moves", maxMoves, 1, VmTrace.MAX_VMS);
    Flags.within("--penalty", penalty, 0, 1_000_000_000);
  }
}
