package dev.edgewise.cli.replay;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.spin.GangPolicy;
import dev.edgewise.algorithms.spin.GangSettings;
import dev.edgewise.algorithms.spin.offline.GangInstance;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.cli.replay.ReplaySubcommand.FormatOption;
import dev.edgewise.cli.replay.ReplaySubcommand.LimitOption;
import dev.edgewise.cli.replay.ReplaySubcommand.SeedOption;
import dev.edgewise.loadtests.gangs.EmulatedCluster;
import dev.edgewise.loadtests.gangs.GangFormat;
import dev.edgewise.loadtests.gangs.GangInstanceFile;
import dev.edgewise.loadtests.gangs.GangReplay;
import dev.edgewise.loadtests.gangs.GangResult;
import dev.edgewise.loadtests.gangs.GangWorkload;
import dev.edgewise.loadtests.gangs.PaperMix;
import dev.edgewise.loadtests.gangs.PhillyReader;
import dev.edgewise.loadtests.gangs.PhillyTrace;
import dev.edgewise.loadtests.report.Reportable;
import dev.edgewise.tables.input.Choices;
import dev.edgewise.tables.input.DataFiles;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.OutputFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "gangs",
    footer = {
      "%nExample:",
      "  edgewise replay gangs philly.csv --devices 64 --limit 500 --noise 0.5"
    },
    description = "Compare SPIN and its baselines on jobs that need many devices at once.",
    sortOptions = false)
final class ReplayGangsCommand extends ReplaySubcommand {
  private static final int DEFAULT_DEVICES = 40;
  private static final double DEFAULT_NOISE = 0.5;
  private static final int MAX_SEEDS = 1_000;

  private interface Source {
    GangWorkload workload(double noise, long seed);
  }

  @Parameters(
      paramLabel = "FILE",
      arity = "0..*",
      description = "Files or directories that form one trace; *.gz is unpacked.")
  List<Path> paths = List.of();

  @Option(
      names = "--mix",
      description = "In place of a file, generate 470 jobs with the SPIN paper's mix of widths.")
  boolean mix;

  @Mixin FormatOption format;
  @Mixin LimitOption limit;
  @Mixin PolicyOption policy;

  @Option(
      names = "--devices",
      paramLabel = "N",
      description = "Four to a node. Default: " + DEFAULT_DEVICES + ".")
  @Nullable Integer devices;

  @Option(
      names = "--noise",
      paramLabel = "SHARE",
      description = "Estimates are off by up to this, from 0 to 1. Default: " + DEFAULT_NOISE + ".")
  @Nullable Double noise;

  @Option(
      names = "--sweep",
      paramLabel = "SHARE",
      split = ",",
      description = "Also compare at these levels of noise.")
  List<Double> sweep = new ArrayList<>();

  @Option(names = "--batch", description = "Release all jobs at time 0.")
  boolean batch;

  @Mixin SeedOption seed = new SeedOption(1);

  @Option(
      names = "--seeds",
      paramLabel = "N",
      description = "Also average the ratios over N seeds, from --seed up.")
  int seeds = 1;

  @Option(
      names = "--batch-size",
      paramLabel = "N",
      description = "The most gangs in one linear program. Default: ${DEFAULT-VALUE}.")
  int batchSize = GangSettings.DEFAULT_BATCH_SIZE;

  @Option(
      names = "--batch-timeout",
      paramLabel = "TIME",
      description = "How long spin lets a batch fill, in the input's unit. Default: 0.")
  long batchTimeout;

  @Option(
      names = "--reserve-after",
      paramLabel = "TIME",
      description = "Reserve devices for the oldest gang after this wait. Default: never.")
  @Nullable Long reserveAfter;

  @Option(
      names = "--save-instance",
      order = 96,
      paramLabel = "OUT.json",
      description = "Write the jobs with their placements and times.")
  @Nullable Path instanceOut;

  @Override
  Reportable replay(Progress progress) {
    checkFlags();
    GangReplay replay = new GangReplay(settings(), progress);
    List<Path> files = DataFiles.expand(paths);
    OutputFiles.checkTargets(
        Stream.of(scheduleOut, instanceOut).filter(Objects::nonNull).toList(), files);
    return run(replay, files, seed.value, progress);
  }

  private GangResult run(GangReplay replay, List<Path> files, long seed, Progress progress) {
    boolean ownEstimates = !mix && GangFormat.of(format.name, files) == GangFormat.JSON;
    if (output.wantsReport() && sweep.isEmpty() && !ownEstimates) {
      sweep = List.of(0.0, 0.25, 0.5, 0.75);
    }
    Source read = ownEstimates ? instance(files, progress) : emulated(files, progress);
    Source source = batch ? (level, each) -> read.workload(level, each).releasedTogether() : read;
    double mainNoise = requireNonNullElse(noise, DEFAULT_NOISE);
    GangWorkload workload = source.workload(mainNoise, seed);
    GangResult first = replay.compare(workload, seed);
    writeIfAsked(instanceOut, out -> GangInstanceFile.write(workload, out));
    writeIfAsked(scheduleOut, out -> replay.writeSchedule(workload, seed, out));
    List<Double> levels =
        sweep.isEmpty() && seeds > 1
            ? List.of(mainNoise)
            : sweep.stream().distinct().sorted().toList();
    List<GangResult.Level> summaries = new ArrayList<>();
    for (double level : levels) {
      List<GangResult> runs = new ArrayList<>();
      for (int offset = 0; offset < seeds; offset++) {
        int done = summaries.size() * seeds + offset;
        GangReplay counted =
            new GangReplay(
                replay.policies(),
                (stage, part, whole) ->
                    progress.report("sweep", done, (long) levels.size() * seeds));
        runs.add(
            level == mainNoise && offset == 0
                ? first
                : counted.compare(source.workload(level, seed + offset), seed + offset));
      }
      summaries.add(GangResult.Level.of(ownEstimates ? null : level, runs));
    }
    return first.withSweep(summaries);
  }

  private Source instance(List<Path> files, Progress progress) {
    if (devices != null || noise != null || !sweep.isEmpty()) {
      throw new UsageException(
          "a JSON instance has its own devices and estimates; leave out --devices, --noise and --sweep");
    }
    GangWorkload workload = GangInstanceFile.read(files, limit.value(), progress);
    return (level, each) -> workload;
  }

  private Source emulated(List<Path> files, Progress progress) {
    EmulatedCluster cluster = new EmulatedCluster(deviceCount());
    if (mix) {
      return (level, each) -> cluster.host(PaperMix.generate(limit.value(), each), level, each);
    }
    PhillyTrace trace = PhillyReader.read(files, limit.value(), deviceCount(), progress);
    return (level, each) -> cluster.host(trace, level, each);
  }

  private void checkFlags() {
    if (mix ? !paths.isEmpty() || format.name != null : paths.isEmpty()) {
      throw new UsageException("give either a FILE, or --mix with no FILE and no --format");
    }
    limit.checkAtLeast(1);
    Choices.within("--seeds", seeds, 1, MAX_SEEDS);
    Choices.within("--devices", deviceCount(), mix ? PaperMix.WIDEST : 1, GangInstance.MAX_DEVICES);
    for (double level : Stream.concat(Stream.ofNullable(noise), sweep.stream()).toList()) {
      if (!(level >= 0 && level <= 1)) {
        throw new UsageException("--noise and --sweep take shares from 0 to 1, not " + level);
      }
    }
  }

  private List<GangSettings> settings() {
    OptionalLong reserving =
        reserveAfter == null ? OptionalLong.empty() : OptionalLong.of(reserveAfter);
    return policies(policy, List.of(GangPolicy.values()), GangPolicy::named).stream()
        .map(
            each ->
                Flags.accepted(() -> new GangSettings(each, batchSize, batchTimeout, reserving)))
        .toList();
  }

  private int deviceCount() {
    return requireNonNullElse(devices, DEFAULT_DEVICES);
  }
}
