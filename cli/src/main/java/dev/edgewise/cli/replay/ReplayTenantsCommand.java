package dev.edgewise.cli.replay;

import dev.edgewise.algorithms.hived.Layout;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.replay.ReplaySubcommand.FilesArgument;
import dev.edgewise.cli.replay.ReplaySubcommand.FormatOption;
import dev.edgewise.cli.replay.ReplaySubcommand.LimitOption;
import dev.edgewise.cli.replay.ReplaySubcommand.SeedOption;
import dev.edgewise.coordinator.cells.CellsFile;
import dev.edgewise.loadtests.report.Reportable;
import dev.edgewise.loadtests.tenants.TenantPolicy;
import dev.edgewise.loadtests.tenants.TenantReplay;
import dev.edgewise.loadtests.tenants.TenantWorkload;
import dev.edgewise.loadtests.trace.Formats;
import dev.edgewise.tables.input.Progress;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "tenants",
    footer = {"%nExample:", "  edgewise replay tenants philly.csv --cells cells.yaml"},
    description = "Compare HiveD and a quota with giving each tenant a private cluster.",
    sortOptions = false)
final class ReplayTenantsCommand extends ReplaySubcommand {
  @Mixin FilesArgument trace;

  @Option(
      names = "--cells",
      paramLabel = "FILE",
      description =
          "HiveD's YAML. Default: each tenant owns half its peak demand in 8-device nodes, and at least its widest job.")
  @Nullable Path cells;

  @Mixin FormatOption format;
  @Mixin LimitOption limit;
  @Mixin PolicyOption policy;
  @Mixin SeedOption seed = new SeedOption(0);

  @Override
  Reportable replay(Progress progress) {
    List<TenantPolicy> policies = policies(policy, TenantPolicy.values(), Formats::label);
    format.checkIs("philly");
    limit.checkAtLeast(1);
    List<Path> files = inputs(trace.paths);
    TenantWorkload workload =
        cells == null
            ? TenantWorkload.read(files, limit.value(), progress)
            : TenantWorkload.read(files, cells, layout(cells), limit.value(), progress);
    TenantReplay replay = new TenantReplay(workload, progress);
    Reportable result = replay.compare(policies);
    writeIfAsked(scheduleOut, out -> replay.writeSchedule(policies.get(0), out));
    return result;
  }

  private Layout layout(Path file) {
    checkSchedule(List.of(file));
    return Flags.accepted(() -> CellsFile.read(file));
  }
}
