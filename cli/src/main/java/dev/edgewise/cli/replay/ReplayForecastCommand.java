package dev.edgewise.cli.replay;

import dev.edgewise.cli.replay.ReplaySubcommand.FilesArgument;
import dev.edgewise.cli.replay.ReplaySubcommand.FormatOption;
import dev.edgewise.cli.replay.ReplaySubcommand.LimitOption;
import dev.edgewise.cli.replay.ReplaySubcommand.SeedOption;
import dev.edgewise.loadtests.forecast.ForecastReplay;
import dev.edgewise.loadtests.forecast.SeriesFormat;
import dev.edgewise.loadtests.report.Reportable;
import dev.edgewise.loadtests.series.Series;
import dev.edgewise.tables.input.Progress;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "forecast",
    footer = {"%nExample:", "  edgewise replay forecast samples.csv"},
    description = "Compare the forecaster ensemble with its members on recorded series.",
    sortOptions = false)
final class ReplayForecastCommand extends ReplaySubcommand {
  @Mixin FilesArgument trace;
  @Mixin FormatOption format;

  @Option(
      names = "--column",
      paramLabel = "NAME",
      description = "The CSV column. Default: value, the only one, or the second of two.")
  @Nullable String column;

  @Mixin PolicyOption policy;
  @Mixin LimitOption limit;
  @Mixin SeedOption seed = new SeedOption(0);

  @Override
  Reportable replay(Progress progress) {
    List<String> policies =
        policies(policy, ForecastReplay.DEFAULT_POLICIES, ForecastReplay::policyNamed);
    limit.checkAtLeast(2);
    List<Path> files = inputs(trace.paths);
    List<Series> series = SeriesFormat.of(format.name, files).read(files, column, progress);
    ForecastReplay replay = new ForecastReplay(series, limit.value());
    Reportable result = replay.compare(policies, progress);
    writeIfAsked(scheduleOut, out -> replay.writeForecasts(policies.get(0), out));
    return result;
  }
}
