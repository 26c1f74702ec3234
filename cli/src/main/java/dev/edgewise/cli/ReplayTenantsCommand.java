package dev.edgewise.cli;

import dev.edgewise.coordinator.cells.CellsFile;
import dev.edgewise.loadtests.tenants.TenantPolicy;
import dev.edgewise.loadtests.tenants.TenantReplay;
import dev.edgewise.loadtests.tenants.TenantResult;
import dev.edgewise.loadtests.tenants.TenantWorkload;
import dev.edgewise.tables.input.Choices;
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

/** {@code edgewise replay tenants}. */
@Command(
    name = "tenants",
    footer = {"%nExample:", "  edgewise replay tenants philly.csv --cells cells.yaml"},
    description = "Compare HiveD and a quota with giving each tenant a private cluster.",
    sortOptions = false)
final class ReplayTenantsCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description = "Files or directories that form one trace; *.gz is unpacked.")
  List<Path> paths = List.of();

  @Option(
      names = "--cells",
      paramLabel = "FILE",
      description =
          "HiveD's YAML. Default: each tenant owns half its peak demand in 8-device nodes, and at least its widest job.")
  @Nullable Path cells;

  @Option(names = "--format", paramLabel = "NAME", description = "philly, the only one.")
  String format = "philly";

  @Option(names = "--limit", paramLabel = "N", description = "Use the first N usable jobs.")
  int limit = Integer.MAX_VALUE;

  @Option(
      names = "--policy",
      paramLabel = "NAME",
      split = ",",
      description = "hived or quota. Repeatable. Default: both.")
  List<String> policyNames = new ArrayList<>();

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Changes nothing, as nothing here is random.")
  long seed;

  @Option(
      names = "--schedule",
      paramLabel = "OUT.csv",
      description = "Write when and where each job ran. Needs exactly one --policy.")
  @Nullable Path scheduleOut;

  @Mixin ResultOptions output;

  @Override
  public Integer call() throws IOException {
    List<TenantPolicy> policies =
        Flags.policies(
            policyNames, List.of(TenantPolicy.values()), TenantPolicy::named, scheduleOut);
    Choices.named("format", format, List.of("philly"), name -> name);
    Flags.atLeast("--limit", limit, 1);
    List<Path> files = InputFiles.expand(paths);
    OutputFiles.checkTargets(
        Stream.ofNullable(scheduleOut).toList(),
        Stream.concat(files.stream(), Stream.ofNullable(cells)).toList());
    Progress progress = new ProgressLines(spec.commandLine().getErr(), System::nanoTime);
    Path file = cells;
    TenantWorkload workload =
        file == null
            ? TenantWorkload.read(files, limit, progress)
            : TenantWorkload.read(
                files, file, Flags.accepted(() -> CellsFile.read(file)), limit, progress);
    TenantReplay replay = new TenantReplay(workload, progress);
    TenantResult result = replay.compare(policies);
    if (scheduleOut != null) {
      OutputFiles.write(scheduleOut, out -> replay.writeSchedule(policies.get(0), out));
    }
    output.show(result);
    return 0;
  }
}
