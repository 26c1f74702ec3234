package dev.edgewise.cli.options;

import dev.edgewise.loadtests.trace.Formats;
import dev.edgewise.loadtests.uplink.UplinkFormat;
import dev.edgewise.loadtests.uplink.UplinkWorkload;
import dev.edgewise.tables.input.DataFiles;
import dev.edgewise.tables.input.Progress;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The input that uplink replay and the emulator share. */
public final class UplinkInput {
  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description =
          "A scenario, recorded channels with a file for each user, or both. Directories and *.gz are unpacked.")
  List<Path> paths = List.of();

  @Option(
      names = "--format",
      paramLabel = "NAME",
      description = "scenario, mahimahi or ucc. Default: by each file's name.")
  @Nullable String format;

  @Option(
      names = {"--limit", "--slots"},
      paramLabel = "N",
      description =
          "Play N slots; recordings loop. Default: the scenario's, else the longest recording's and at least 20,000.")
  @Nullable Integer slots;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Fixes arrivals, drain and drawn channels. Default: ${DEFAULT-VALUE}.")
  long seed = 1;

  public List<Path> files() {
    return DataFiles.expand(paths);
  }

  public long seed() {
    return seed;
  }

  public UplinkWorkload read(Progress progress) {
    Flags.atLeast("--limit", slots, 1);
    UplinkWorkload workload =
        UplinkWorkload.read(
            files(),
            format == null ? null : Formats.named(format, UplinkFormat.values()),
            progress);
    return slots == null ? workload : workload.lasting(slots);
  }
}
