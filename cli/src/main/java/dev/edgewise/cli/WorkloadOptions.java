package dev.edgewise.cli;

import dev.edgewise.loadtests.jobs.InstanceReader;
import dev.edgewise.loadtests.jobs.JobFormat;
import dev.edgewise.loadtests.jobs.JobTrace;
import dev.edgewise.loadtests.jobs.Topology;
import dev.edgewise.loadtests.jobs.Workload;
import dev.edgewise.tables.input.InputFiles;
import dev.edgewise.tables.input.Progress;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that say which jobs to replay, and on which servers. */
final class WorkloadOptions {
  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description = "Files or directories that form one trace; *.gz is unpacked.")
  List<Path> paths = List.of();

  @Option(
      names = "--format",
      paramLabel = "NAME",
      description = "swf, google, azure-functions or json. Default: by file name.")
  @Nullable String format;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "Use the first N usable jobs in time order.")
  int limit = Integer.MAX_VALUE;

  @Option(
      names = "--servers",
      paramLabel = "N",
      description =
          "Edge servers to build for a trace, beside one cloud. Default: "
              + Topology.DEFAULT_SERVERS
              + ".")
  @Nullable Integer servers;

  @Option(
      names = "--load",
      paramLabel = "L",
      description =
          "Scale a trace's arrivals to this share of edge capacity. Default: "
              + Topology.DEFAULT_LOAD
              + ".")
  @Nullable Double load;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Seed for a trace's speeds, weights and origins. Default: ${DEFAULT-VALUE}.")
  long seed = 1;

  List<Path> files() {
    return InputFiles.expand(paths);
  }

  Workload read(Progress progress) {
    Flags.atLeast("--limit", limit, 1);
    List<Path> files = files();
    JobFormat chosen = format == null ? JobFormat.of(files) : JobFormat.named(format);
    if (chosen == JobFormat.JSON) {
      if (servers != null || load != null) {
        throw new UsageException(
            "--servers and --load are for traces; a JSON instance has its own servers and times");
      }
      return InstanceReader.read(files, limit, progress);
    }
    Topology topology =
        new Topology(
            Objects.requireNonNullElse(servers, Topology.DEFAULT_SERVERS),
            Objects.requireNonNullElse(load, Topology.DEFAULT_LOAD),
            seed);
    return Workload.of(JobTrace.read(files, chosen, limit, progress), topology);
  }
}
