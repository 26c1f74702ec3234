package dev.edgewise.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.cache.policy.Costs;
import dev.edgewise.cache.policy.Group;
import dev.edgewise.cache.policy.PolicyName;
import dev.edgewise.loadtests.cache.CacheFormat;
import dev.edgewise.loadtests.cache.CacheReplay;
import dev.edgewise.loadtests.cache.CacheResult;
import dev.edgewise.loadtests.cache.CacheTrace;
import dev.edgewise.tables.input.InputFiles;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.OutputFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code edgewise replay cache}. */
@Command(
    name = "cache",
    footer = {
      "%nExample:",
      "  edgewise replay cache access.clf --caches 4 --slots 100 --report cache.html"
    },
    description = "Compare Camul and its baselines on a request trace.",
    sortOptions = false)
final class ReplayCacheCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description = "Files or directories that form one trace; *.gz is unpacked.")
  List<Path> paths = List.of();

  @Option(
      names = "--format",
      paramLabel = "NAME",
      description = "lirs, cache2k, clf or csv. Default: by file name.")
  @Nullable String format;

  @Option(names = "--limit", paramLabel = "N", description = "Use the first N requests.")
  int limit = Integer.MAX_VALUE;

  @Option(
      names = "--policy",
      paramLabel = "NAME",
      split = ",",
      description =
          "camul, camul-det, hedged, frequency, lru, lru-relay or bypass. Repeatable. Default: all.")
  List<String> policyNames = new ArrayList<>();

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

  @Option(
      names = "--seed",
      paramLabel = "N",
      description =
          "Seed for the policies and for each request's cache. Default: ${DEFAULT-VALUE}.")
  long seed = 1;

  @Option(
      names = "--no-bounds",
      description = "Skip the lower bound and the optimum, and so the ratios.")
  boolean noBounds;

  @Option(
      names = "--schedule",
      paramLabel = "OUT.csv",
      description = "Write every fetch. Needs exactly one --policy.")
  @Nullable Path scheduleOut;

  @Mixin ResultOptions output;

  @Override
  public Integer call() throws IOException {
    if (output.wantsReport() && sweep.isEmpty()) {
      sweep = Stream.of(slots / 8, slots / 4, slots / 2, slots).filter(size -> size > 0).toList();
    }
    List<PolicyName> policies = checkedPolicies();
    List<Path> files = InputFiles.expand(paths);
    OutputFiles.checkTargets(Stream.ofNullable(scheduleOut).toList(), files);
    Progress progress = new ProgressLines(spec.commandLine().getErr(), System::nanoTime);
    CacheResult result;
    try {
      CacheTrace trace =
          CacheTrace.read(
              files,
              format == null ? CacheFormat.of(files) : CacheFormat.named(format),
              caches,
              limit,
              seed,
              progress);
      CacheReplay replay = new CacheReplay(trace, policies, seed, progress);
      Map<Integer, CacheResult> bySlots = new HashMap<>();
      Stream.concat(Stream.of(slots), sweep.stream())
          .distinct()
          .forEach(
              size -> bySlots.put(size, replay.compare(group(trace.caches(), size), !noBounds)));
      result =
          requireNonNull(bySlots.get(slots))
              .withSweep(sweep.stream().distinct().sorted().map(bySlots::get).toList());
      if (scheduleOut != null) {
        OutputFiles.write(
            scheduleOut, out -> replay.writeSchedule(group(trace.caches(), slots), out));
      }
    } catch (OutOfMemoryError full) {
      throw new IllegalStateException(
          "out of memory; try --limit or --no-bounds, or give Java a larger -Xmx", full);
    }
    output.show(result);
    return 0;
  }

  /** Checks every flag before a long trace is read. */
  private List<PolicyName> checkedPolicies() {
    Flags.atLeast("--limit", limit, 1);
    Stream.concat(Stream.of(slots), sweep.stream())
        .forEach(size -> group(requireNonNullElse(caches, 1), size));
    return Flags.policies(
        policyNames, List.of(PolicyName.values()), PolicyName::named, scheduleOut);
  }

  private Group group(int cacheCount, int slotsEach) {
    return Flags.accepted(
        () -> Group.ofEqual(cacheCount, slotsEach, new Costs(relay, bypass, fetch)));
  }
}
