package dev.edgewise.cli.replay;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.cli.options.UsageException;
import dev.edgewise.cli.replay.ReplaySubcommand.FilesArgument;
import dev.edgewise.cli.replay.ReplaySubcommand.FormatOption;
import dev.edgewise.cli.replay.ReplaySubcommand.LimitOption;
import dev.edgewise.cli.replay.ReplaySubcommand.SeedOption;
import dev.edgewise.loadtests.jobs.InstanceReader;
import dev.edgewise.loadtests.jobs.JobFormat;
import dev.edgewise.loadtests.jobs.JobTrace;
import dev.edgewise.loadtests.jobs.SyntheticTopology;
import dev.edgewise.loadtests.jobs.Workload;
import dev.edgewise.tables.input.DataFiles;
import dev.edgewise.tables.input.Progress;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The arguments that say which jobs to replay, and on which servers. */
final class WorkloadOptions {
  @Mixin FilesArgument trace;
  @Mixin FormatOption format;
  @Mixin LimitOption limit;

  @Option(
      names = "--servers",
      paramLabel = "N",
      description =
          "Edge servers to build for a trace. Default: " + SyntheticTopology.DEFAULT_SERVERS + ".")
  @Nullable Integer servers;

  @Option(names = "--slots", paramLabel = "N", description = "Slots of each of them. Default: 1.")
  @Nullable Integer slots;

  @Option(names = "--no-cloud", description = "Build no cloud beside them.")
  boolean noCloud;

  @Option(
      names = "--processors",
      description =
          "Give each job slots by its processor count, scaled so that the widest fits a server.")
  boolean processors;

  @Option(
      names = "--load",
      paramLabel = "L",
      description =
          "Scale a trace's arrivals to this share of edge capacity. Default: "
              + SyntheticTopology.DEFAULT_LOAD
              + ".")
  @Nullable Double load;

  @Mixin SeedOption seed = new SeedOption(1);

  List<Path> files() {
    return DataFiles.expand(trace.paths);
  }

  Workload read(Progress progress) {
    limit.checkAtLeast(1);
    List<Path> files = files();
    JobFormat chosen = JobFormat.of(format.name, files);
    if (chosen == JobFormat.JSON) {
      if (servers != null || load != null) {
        throw new UsageException(
            "--servers and --load are for traces; a JSON instance has its own servers and times");
      }
      if (slots != null || noCloud || processors) {
        throw new UsageException(
            "--slots, --no-cloud and --processors are for traces; a JSON instance gives each server's slots and each job's cpus");
      }
      return InstanceReader.read(files, limit.value(), progress);
    }
    SyntheticTopology topology =
        new SyntheticTopology(
            requireNonNullElse(servers, SyntheticTopology.DEFAULT_SERVERS),
            requireNonNullElse(slots, 1),
            !noCloud,
            processors,
            requireNonNullElse(load, SyntheticTopology.DEFAULT_LOAD),
            seed.value);
    return Workload.of(JobTrace.read(files, chosen, limit.value(), progress), topology);
  }
}
