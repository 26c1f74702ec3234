package dev.edgewise.cli.replay;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.loadtests.functions.CallTrace;
import dev.edgewise.loadtests.functions.FunctionReplay;
import dev.edgewise.loadtests.functions.WarmPool.Rule;
import dev.edgewise.loadtests.jobs.JobFormat;
import dev.edgewise.loadtests.jobs.JobTrace;
import dev.edgewise.loadtests.report.Reportable;
import dev.edgewise.tables.input.Choices;
import dev.edgewise.tables.input.Progress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "functions",
    footer = {"%nExample:", "  edgewise replay functions --generate 200 --memory 32GiB"},
    description = "Compare rules for keeping the instances of functions warm.",
    sortOptions = false)
final class ReplayFunctionsCommand extends ReplaySubcommand {
  private static final long MEBIBYTE = 1 << 20;

  @Parameters(paramLabel = "FILE", arity = "0..*", descriptionKey = "files")
  List<Path> paths = List.of();

  @Option(
      names = "--generate",
      paramLabel = "N",
      description = "Make up two hours of calls to N functions, in place of FILE.")
  @Nullable Integer generated;

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      description = "For all instances. Default: half of one instance of each function.")
  @Nullable String memory;

  @Option(
      names = "--keep-alive",
      paramLabel = "TIME",
      description = "How long the policy of that name keeps an idle instance. Default: 10m.")
  Duration keepAlive = Duration.ofMinutes(10);

  @Mixin PolicyOption policy;
  @Mixin LimitOption limit;
  @Mixin SeedOption seed = new SeedOption(1);
  @Mixin FormatOption format;

  @Override
  Reportable replay(Progress progress) {
    List<Rule> rules = policies(policy, Rule.values(), Rule::label);
    limit.checkAtLeast(1);
    format.checkIs("azure-functions");
    Choices.within("--generate", generated, 1, CallTrace.MAX_GENERATED_FUNCTIONS);
    ByteSize size = Flags.parsed("--memory", memory, ByteSize::parse);
    if (paths.isEmpty() == (generated == null)) {
      throw new UsageException("give either a trace or --generate N");
    }
    checkSchedule(List.of());
    CallTrace trace =
        generated == null
            ? CallTrace.of(
                JobTrace.read(inputs(paths), JobFormat.AZURE_FUNCTIONS, limit.value(), progress),
                seed.value)
            : CallTrace.generate(generated, limit.value(), seed.value);
    FunctionReplay replay =
        new FunctionReplay(
            trace,
            size == null ? trace.memoryOfAll() / 2 / MEBIBYTE * MEBIBYTE : size.bytes(),
            Durations.toMicros(keepAlive));
    writeIfAsked(scheduleOut, out -> replay.writeSchedule(rules.get(0), out));
    return replay.compare(rules);
  }
}
