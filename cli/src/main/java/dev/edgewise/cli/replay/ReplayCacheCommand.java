package dev.edgewise.cli.replay;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.cache.policy.Costs;
import dev.edgewise.cache.policy.Group;
import dev.edgewise.cache.policy.PolicyName;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.replay.ReplaySubcommand.FilesArgument;
import dev.edgewise.cli.replay.ReplaySubcommand.FormatOption;
import dev.edgewise.cli.replay.ReplaySubcommand.LimitOption;
import dev.edgewise.cli.replay.ReplaySubcommand.SeedOption;
import dev.edgewise.loadtests.cache.CacheFormat;
import dev.edgewise.loadtests.cache.CacheReplay;
import dev.edgewise.loadtests.cache.CacheResult;
import dev.edgewise.loadtests.cache.CacheTrace;
import dev.edgewise.loadtests.report.Reportable;
import dev.edgewise.tables.input.Progress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "cache",
    footer = {
      "%nExample:",
      "  edgewise replay cache access.clf --caches 4 --slots 100 --report cache.html"
    },
    description = "Compare Camul and its baselines on a request trace.",
    sortOptions = false)
final class ReplayCacheCommand extends ReplaySubcommand {
  @Mixin FilesArgument trace;
  @Mixin FormatOption format;
  @Mixin LimitOption limit;
  @Mixin PolicyOption policy;

  @Option(
      names = "--caches",
      paramLabel = "N",
      description = "Default: as many as a CSV file names, else " + CacheTrace.DEFAULT_CACHES + ".")
  @Nullable Integer caches;

  @Option(
      names = "--slots",
      paramLabel = "K",
      description = "Of each cache. Default: ${DEFAULT-VALUE}.")
  int slots = 50;

  @Option(
      names = "--sweep",
      paramLabel = "K",
      split = ",",
      description = "Also compare at these numbers of slots.")
  List<Integer> sweep = new ArrayList<>();

  @Option(
      names = "--relay",
      paramLabel = "R",
      description = "The cost of reading from another cache. Default: ${DEFAULT-VALUE}.")
  long relay = 1;

  @Option(
      names = "--bypass",
      paramLabel = "B",
      description = "The cost of reading from the origin. Default: ${DEFAULT-VALUE}.")
  long bypass = 5;

  @Option(
      names = "--fetch",
      paramLabel = "F",
      description = "The cost of storing a copy. Default: ${DEFAULT-VALUE}.")
  long fetch = 20;

  @Mixin SeedOption seed = new SeedOption(1);

  @Option(
      names = "--no-bounds",
      description = "Skip the lower bound and the optimum, and so the ratios.")
  boolean noBounds;

  @Override
  Reportable replay(Progress progress) {
    if (output.wantsReport() && sweep.isEmpty()) {
      sweep = Stream.of(slots / 8, slots / 4, slots / 2, slots).filter(size -> size > 0).toList();
    }
    List<Integer> sizes = Stream.concat(Stream.of(slots), sweep.stream()).distinct().toList();
    // Every flag is checked before a long trace is read.
    limit.checkAtLeast(1);
    sizes.forEach(size -> group(requireNonNullElse(caches, 1), size));
    List<PolicyName> policies = policies(policy, List.of(PolicyName.values()), PolicyName::named);
    List<Path> files = inputs(trace.paths);

    CacheFormat chosen = CacheFormat.of(format.name, files);
    CacheTrace read = CacheTrace.read(files, chosen, caches, limit.value(), seed.value, progress);
    CacheReplay replay = new CacheReplay(read, policies, seed.value, progress);
    Map<Integer, CacheResult> bySlots = new HashMap<>();
    sizes.forEach(size -> bySlots.put(size, replay.compare(group(read.caches(), size), !noBounds)));
    writeIfAsked(scheduleOut, out -> replay.writeSchedule(group(read.caches(), slots), out));
    return requireNonNull(bySlots.get(slots))
        .withSweep(sweep.stream().distinct().sorted().map(bySlots::get).toList());
  }

  private Group group(int cacheCount, int slotsEach) {
    return Flags.accepted(
        () -> Group.ofEqual(cacheCount, slotsEach, new Costs(relay, bypass, fetch)));
  }
}
