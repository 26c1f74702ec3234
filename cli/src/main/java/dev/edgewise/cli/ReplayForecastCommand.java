package dev.edgewise.cli;

import dev.edgewise.loadtests.forecast.ForecastReplay;
import dev.edgewise.loadtests.forecast.ForecastResult;
import dev.edgewise.loadtests.forecast.SeriesFormat;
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

/** {@code edgewise replay forecast}. */
@Command(
    name = "forecast",
    footer = {"%nExample:", "  edgewise replay forecast samples.csv"},
    description = "Compare the forecaster ensemble with its members on recorded series.",
    sortOptions = false)
final class ReplayForecastCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description = "Files or directories; each file is one series, and *.gz is unpacked.")
  List<Path> paths = List.of();

  @Option(
      names = "--format",
      paramLabel = "NAME",
      description = "planetlab, mahimahi or csv. Default: by file name.")
  @Nullable String format;

  @Option(
      names = "--column",
      paramLabel = "NAME",
      description = "The CSV column. Default: value, the only one, or the second of two.")
  @Nullable String column;

  @Option(
      names = "--policy",
      paramLabel = "NAME",
      split = ",",
      description = "ensemble or a member. Repeatable. Default: ensemble, last, mean, tendency.")
  List<String> policyNames = new ArrayList<>();

  @Option(names = "--limit", paramLabel = "N", description = "Use the N earliest samples of all.")
  int limit = Integer.MAX_VALUE;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Accepted for scripts; no forecaster is random.")
  long seed;

  @Option(
      names = "--schedule",
      paramLabel = "OUT.csv",
      description = "Write each forecast beside its sample. Needs exactly one --policy.")
  @Nullable Path forecastsOut;

  @Mixin ResultOptions output;

  @Override
  public Integer call() throws IOException {
    List<String> policies =
        Flags.policies(
            policyNames,
            ForecastReplay.DEFAULT_POLICIES,
            ForecastReplay::policyNamed,
            forecastsOut);
    Flags.atLeast("--limit", limit, 2);
    List<Path> files = InputFiles.expand(paths);
    OutputFiles.checkTargets(Stream.ofNullable(forecastsOut).toList(), files);
    SeriesFormat chosen = format == null ? SeriesFormat.of(files) : SeriesFormat.named(format);
    Progress progress = new ProgressLines(spec.commandLine().getErr(), System::nanoTime);
    ForecastReplay replay = new ForecastReplay(chosen.read(files, column, progress), limit);
    ForecastResult result = replay.compare(policies, progress);
    if (forecastsOut != null) {
      OutputFiles.write(forecastsOut, out -> replay.writeForecasts(policies.get(0), out));
    }
    output.show(result);
    return 0;
  }
}
