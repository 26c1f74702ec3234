package dev.edgewise.cli.replay;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.options.ResultOptions;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.loadtests.report.Chart;
import dev.edgewise.loadtests.report.Reportable;
import dev.edgewise.tables.input.Choices;
import dev.edgewise.tables.input.DataFiles;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.OutputFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * What every kind of replay shares. The flags' help differs by kind, and is in {@code
 * help.properties}. A subcommand mixes in those of the nested flags that it takes.
 */
abstract class ReplaySubcommand implements Callable<Integer> {
  static final class FilesArgument {
    @Parameters(paramLabel = "FILE", arity = "1..*", descriptionKey = "files")
    List<Path> paths = List.of();
  }

  static final class FormatOption {
    @Option(names = "--format", paramLabel = "NAME")
    @Nullable String name;

    /** Checks the flag of a replay that reads only one format. */
    void checkIs(String only) {
      Choices.named("format", requireNonNullElse(name, only), List.of(only), each -> each);
    }
  }

  static final class LimitOption {
    @Option(names = "--limit", paramLabel = "N")
    @Nullable Integer given;

    int value() {
      return requireNonNullElse(given, Integer.MAX_VALUE);
    }

    void checkAtLeast(int least) {
      Flags.atLeast("--limit", given, least);
    }
  }

  static final class PolicyOption {
    @Option(names = "--policy", paramLabel = "NAME", split = ",")
    List<String> names = new ArrayList<>();
  }

  static final class SeedOption {
    @Option(names = "--seed", paramLabel = "N")
    long value;

    SeedOption(long byDefault) {
      value = byDefault;
    }
  }

  @Option(names = "--schedule", paramLabel = "OUT.csv", order = 95)
  @Nullable Path scheduleOut;

  @Mixin ResultOptions output;

  /** Charts that the result cannot draw by itself. */
  final List<Chart> extraCharts = new ArrayList<>();

  /** Checks the flags, runs the policies, and writes any files that were asked for. */
  abstract Reportable replay(Progress progress);

  @Override
  public final Integer call() throws IOException {
    Reportable result;
    try {
      result = replay(output.progress());
    } catch (OutOfMemoryError full) {
      String flags =
          output.spec.findOption("--no-bounds") == null ? "--limit" : "--limit or --no-bounds";
      throw new IllegalStateException(
          "out of memory; try " + flags + ", or give Java a larger -Xmx", full);
    }
    output.show(result, extraCharts);
    return 0;
  }

  /** Returns the chosen policies, which must be one if a schedule is written. */
  final <T> List<T> policies(PolicyOption option, List<T> byDefault, Function<String, T> named) {
    List<T> chosen = Flags.policies(option.names, byDefault, named);
    if (scheduleOut != null && chosen.size() != 1) {
      throw new UsageException("--schedule needs exactly one --policy");
    }
    return chosen;
  }

  final <T> List<T> policies(PolicyOption option, T[] all, Function<T, String> label) {
    return policies(
        option, List.of(all), name -> Choices.named("policy", name, List.of(all), label));
  }

  /** Returns the files of a trace, having checked that the schedule can be written beside them. */
  final List<Path> inputs(List<Path> paths) {
    List<Path> files = DataFiles.expand(paths);
    checkSchedule(files);
    return files;
  }

  final void checkSchedule(List<Path> inputs) {
    OutputFiles.checkTargets(Stream.ofNullable(scheduleOut).toList(), inputs);
  }

  static void writeIfAsked(@Nullable Path file, OutputFiles.Content content) {
    if (file != null) {
      OutputFiles.write(file, content);
    }
  }
}
