package dev.edgewise.cli.live;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.cli.options.LiveSizes;
import dev.edgewise.cli.options.ResultOptions;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.cli.verbs.NodeOptions;
import dev.edgewise.loadtests.jobs.JobFormat;
import dev.edgewise.loadtests.jobs.JobTrace;
import dev.edgewise.loadtests.load.Arrivals;
import dev.edgewise.loadtests.load.FleetTarget;
import dev.edgewise.loadtests.load.LoadDriver;
import dev.edgewise.loadtests.load.LoadReport;
import dev.edgewise.loadtests.load.Measurement;
import dev.edgewise.loadtests.load.RateSearch;
import dev.edgewise.loadtests.load.RunInstance;
import dev.edgewise.tables.input.DataFiles;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "load",
    description = "Load a running fleet, and report its rate, latency and ratio.",
    sortOptions = false,
    showEndOfOptionsDelimiterInUsageHelp = true,
    footer = {
      "%nExamples:",
      "  edgewise load --rate 500 --duration 30s --max-p99 20ms",
      "  edgewise load --in-flight 64 --count 10000 -- /bin/true",
      "  edgewise load --find-rate 50ms --work 10ms"
    })
public final class LoadCommand implements Callable<Integer> {

  @Mixin NodeOptions node;

  @Parameters(paramLabel = "CMD", description = "What each job runs. Default: a built-in handler.")
  List<String> command = new ArrayList<>();

  @Option(
      names = "--also",
      paramLabel = "URL",
      split = ",",
      description = "More homes, to which jobs go in turn.")
  List<String> moreHomes = new ArrayList<>();

  @Option(names = "--via", paramLabel = "bus|http", description = "Default: bus.")
  FleetTarget.Via via = FleetTarget.Via.BUS;

  @Option(
      names = "--arrivals",
      paramLabel = "SHAPE",
      description =
          "constant, poisson, burst, ramp or trace. Default: poisson, or trace with --trace.")
  Arrivals.@Nullable Shape shape;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "Jobs a second; a ramp ends at it. Default: 100.")
  double rate = 100;

  @Option(names = "--burst", paramLabel = "N", description = "Jobs in each burst. Default: 100.")
  int burst = 100;

  @Option(
      names = "--in-flight",
      paramLabel = "N",
      description = "A closed loop instead, which keeps N jobs open.")
  @Nullable Integer inFlight;

  @Option(names = "--count", paramLabel = "N", description = "The most jobs to send.")
  long count = Arrivals.MAX_COUNT;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      description = "The longest to send for. Default: 10s, or 1h with --count.")
  @Nullable Duration duration;

  @Option(
      names = "--patience",
      paramLabel = "TIME",
      description = "For the last results. Default: 1m.")
  Duration patience = Duration.ofMinutes(1);

  @Option(
      names = "--work",
      paramLabel = "TIME",
      description =
          "Each job's emulated work, or the mean of a trace's. With CMD, its estimate. Default: none.")
  Duration work = Duration.ZERO;

  @Option(
      names = "--sizes",
      paramLabel = "exact|hidden",
      description = "With hidden, jobs have a trace's kinds and no estimates. Default: exact.")
  LiveSizes sizes = LiveSizes.EXACT;

  @Option(
      names = "--weights",
      paramLabel = "N",
      description = "Draw weights from 1 to N. Default: 1.")
  int maxWeight = 1;

  @Option(
      names = "--trace",
      paramLabel = "FILE",
      description =
          "Take sizes and arrivals from a job trace, scaled to --work and --rate. Repeatable.")
  List<Path> trace = new ArrayList<>();

  @Option(
      names = "--format",
      paramLabel = "NAME",
      description = "The trace's. Default: by file name.")
  @Nullable String format;

  @Option(names = "--seed", paramLabel = "N", description = "Default: 1.")
  long seed = 1;

  @Option(
      names = "--find-rate",
      paramLabel = "P99",
      description = "Search, from --rate, for the highest rate that keeps p99 within this.")
  @Nullable Duration targetP99;

  @Option(names = "--max-p99", paramLabel = "TIME", description = "Exit with 1 above this.")
  @Nullable Duration maxP99;

  @Option(names = "--min-rate", paramLabel = "N", description = "Exit with 1 below this.")
  double minRate;

  @Option(
      names = "--max-ratio",
      paramLabel = "X",
      description = "Exit with 1 above this, or if there is no ratio.")
  @Nullable Double maxRatio;

  @Option(
      names = "--max-errors",
      paramLabel = "N",
      description = "Exit with 1 above this. Default: 0.")
  long maxErrors;

  @Mixin ResultOptions output;

  private long awayFromHome;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (inFlight != null
        && Stream.of("--rate", "--arrivals", "--find-rate")
            .anyMatch(output.command().getParseResult()::hasMatchedOption)) {
      throw new UsageException(
          "--in-flight sets its own pace, so it takes no --rate, --arrivals or --find-rate");
    }
    Progress progress = output.progress();
    Arrivals arrivals = arrivals(progress);
    LoadReport report;
    try (FleetTarget fleet = connect()) {
      report =
          targetP99 == null
              ? once(fleet, arrivals, progress)
              : search(fleet, arrivals, targetP99, progress);
    }
    output.show(report);
    return report.missed().isEmpty() ? 0 : 1;
  }

  private FleetTarget connect() {
    try {
      return new FleetTarget(node.endpoints(moreHomes), via, command, sizes == LiveSizes.EXACT);
    } catch (EdgewiseException refusal) {
      throw refusal.status() / 100 == 4
          ? new UsageException(refusal.getMessage(), refusal)
          : refusal;
    }
  }

  private Arrivals arrivals(Progress progress) {
    List<Path> files = DataFiles.expand(trace);
    int limit = (int) Math.max(1, Math.min(count, 1_000_000));
    JobTrace jobs =
        files.isEmpty() ? null : JobTrace.read(files, JobFormat.of(format, files), limit, progress);
    Arrivals.Shape chosen =
        requireNonNullElse(shape, jobs == null ? Arrivals.Shape.POISSON : Arrivals.Shape.TRACE);
    boolean byCount = count != Arrivals.MAX_COUNT && chosen != Arrivals.Shape.RAMP;
    return new Arrivals(
        chosen,
        rate,
        burst,
        count,
        requireNonNullElse(duration, byCount ? Duration.ofHours(1) : Duration.ofSeconds(10)),
        work,
        maxWeight,
        jobs,
        seed);
  }

  private LoadReport once(FleetTarget fleet, Arrivals arrivals, Progress progress)
      throws InterruptedException {
    RunInstance instance = new RunInstance(fleet.nodes(), !command.isEmpty());
    LoadDriver driver =
        new LoadDriver(
            fleet,
            (arrival, due, response, result) -> {
              awayFromHome += result instanceof Job job && !job.home().equals(job.node()) ? 1 : 0;
              instance.ended(arrival, due, response, result);
            },
            progress);
    Measurement measured =
        inFlight == null
            ? driver.openLoop(arrivals, patience)
            : driver.closedLoop(arrivals, inFlight, patience);
    String noRatio = instance.obstacle(measured).orElse(null);
    RunInstance.Ratio ratio = noRatio == null ? instance.ratio(measured, progress) : null;
    return new LoadReport(
        measured,
        (double) awayFromHome / Math.max(1, measured.succeeded()),
        ratio,
        noRatio,
        null,
        List.of(),
        missed(measured, ratio));
  }

  private LoadReport search(FleetTarget fleet, Arrivals arrivals, Duration p99, Progress progress)
      throws InterruptedException {
    List<RateSearch.Trial> trials =
        RateSearch.run(
            rate,
            millis(p99),
            offered -> {
              output
                  .command()
                  .getErr()
                  .printf(Locale.ROOT, "Trying %,.1f jobs a second%n", offered);
              return new LoadDriver(fleet, LoadDriver.Listener.NONE, progress)
                  .openLoop(arrivals.atRate(offered), patience);
            });
    Optional<RateSearch.Trial> best = RateSearch.best(trials);
    Measurement measured = best.orElse(trials.get(trials.size() - 1)).measured();
    return new LoadReport(
        measured,
        null,
        null,
        "a search computes none",
        best.map(RateSearch.Trial::offered).orElse(null),
        trials,
        best.isEmpty() ? List.of("--find-rate") : missed(measured, null));
  }

  private List<String> missed(Measurement measured, RunInstance.@Nullable Ratio ratio) {
    return Stream.of(
            Map.entry("--max-errors", measured.failed() > maxErrors),
            Map.entry(
                "--max-p99",
                maxP99 != null
                    && (measured.succeeded() == 0 || measured.latencyMs().p99() > millis(maxP99))),
            Map.entry("--min-rate", measured.rate() < minRate),
            Map.entry(
                "--max-ratio", maxRatio != null && (ratio == null || ratio.atMost() > maxRatio)))
        .filter(Map.Entry::getValue)
        .map(Map.Entry::getKey)
        .toList();
  }

  private static double millis(Duration time) {
    return Durations.toMicros(time) / 1e3;
  }
}
