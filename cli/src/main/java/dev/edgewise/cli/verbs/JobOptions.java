package dev.edgewise.cli.verbs;

import static dev.edgewise.cli.options.Flags.parsed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.TypedInput;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.api.internal.format.Tags;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.options.UsageException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** One job, described by flags that are named after its fields. */
final class JobOptions {
  @Parameters(
      paramLabel = "CMD",
      description = "The program and its arguments; no shell reads them.")
  List<String> command = new ArrayList<>();

  @Option(
      names = "--id",
      paramLabel = "ID",
      description = "Makes sending it again safe. Default: random.")
  @Nullable String id;

  @Option(
      names = "--handler",
      paramLabel = "NAME",
      description = "A Java handler, in place of CMD.")
  @Nullable String handler;

  @Option(
      names = "--function",
      paramLabel = "NAME",
      description = "A function to call, in place of CMD.")
  @Nullable String function;

  @Option(
      names = "--payload",
      paramLabel = "JSON",
      description = "The input of the handler or the function.")
  @Nullable String payload;

  @Mixin EnvironmentOptions environment = new EnvironmentOptions();

  @Option(
      names = "--after",
      paramLabel = "ID",
      split = ",",
      description = "A job of the same node that must succeed first. Repeatable.")
  List<String> after = new ArrayList<>();

  @Option(
      names = "--tag",
      paramLabel = "KEY=VALUE",
      description = "For jobs, cancel and wait to select it by. Repeatable.")
  List<String> tags = new ArrayList<>();

  @Option(
      names = "--array",
      paramLabel = "INDICES",
      description = "Run a task for each index, like 0-99, which it gets in EDGEWISE_INDEX.")
  @Nullable String array;

  @Option(
      names = "--each",
      paramLabel = "[NAME=]PATH|URL",
      description =
          "Like --input, with a task for each file, whose path it gets in EDGEWISE_FILE. Repeatable.")
  List<String> each = new ArrayList<>();

  @Option(
      names = "--parallel",
      paramLabel = "N",
      description = "The most tasks that may run at once.")
  @Nullable Integer parallel;

  @Option(
      names = "--copies",
      paramLabel = "N",
      description = "With 2, refuse the job unless a second node holds it.")
  @Nullable Integer copies;

  @Option(
      names = "--weight",
      paramLabel = "N",
      description = "How much its response time counts. Default: 1.")
  int weight = 1;

  @Option(
      names = "--estimate",
      paramLabel = "TIME",
      description = "Expected run time, like 200ms. Default: learned.")
  @Nullable String estimate;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "The longest an attempt may run, pauses aside.")
  @Nullable String timeout;

  @Option(
      names = "--retries",
      paramLabel = "N",
      description = "Further attempts after a failure. Default: 0.")
  int retries;

  @Option(
      names = "--kind",
      paramLabel = "NAME",
      description = "Groups jobs whose run times are alike.")
  @Nullable String kind;

  @Option(
      names = "--output",
      paramLabel = "NAME",
      description = "A file, a directory or a quoted pattern in its directory to keep. Repeatable.")
  List<String> outputs = new ArrayList<>();

  @Option(
      names = "--cpus",
      paramLabel = "N",
      description = "Slots that it holds on one node, or each worker does. Default: 1.")
  @Nullable Integer cpus;

  @Option(names = "--no-preempt", description = "Never pause it once it has started.")
  boolean noPreempt;

  @Option(
      names = "--workers",
      paramLabel = "N",
      description = "Run a gang: N copies that start together.")
  @Nullable Integer workers;

  @Option(
      names = "--gpus",
      paramLabel = "N",
      description = "GPUs of one node that it holds, or each worker does.")
  @Nullable Integer gpus;

  @Option(
      names = "--priority",
      paramLabel = "N",
      description = "A gang's rank in its tenant's cells; -1 borrows idle devices.")
  @Nullable Integer priority;

  @Option(
      names = "--stay",
      paramLabel = "site|edge",
      description = "Keep it in its home's site, or out of the cloud.")
  JobSpec.@Nullable Stay stay;

  @Option(
      names = "--tune",
      paramLabel = "TIER",
      description = "Learn from run to run which of the tier's machines meets --deadline cheapest.")
  @Nullable String tunedTier;

  @Option(
      names = "--deadline",
      paramLabel = "TIME",
      description =
          "Drop a call that has not started by then. For --tune or trials, the longest that a run should take.")
  @Nullable String deadline;

  @Option(
      names = "--no-journal",
      description = "Keep a call in memory only; a crash may lose or repeat it.")
  boolean noJournal;

  @Spec CommandSpec self;

  /** Leaves everything from the program's name on to the job, with or without {@code --}. */
  static final class CommandComesLast implements IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec verb) {
      verb.parser().stopAtPositional(true);
      return verb;
    }
  }

  /** Returns whether any flag but {@code --id} was given, or a command. */
  boolean describesAJob() {
    return self.args().stream()
        .filter(argument -> !argument.equals(self.findOption("--id")))
        .anyMatch(argument -> !argument.originalStringValues().isEmpty());
  }

  /** Returns the job without uploading its files. */
  JobSpec describe() {
    return describe(inputs());
  }

  private JobSpec describe(List<InputArgument> given) {
    return Flags.accepted(() -> spec(given.stream().map(InputArgument::input).toList()));
  }

  private List<InputArgument> inputs() {
    List<InputArgument> all = new ArrayList<>(environment.inputs());
    for (String typed : each) {
      requireNonNull(parsed("--each", typed, text -> InputArgument.parse(text, Path.of(""))))
          .forEach(file -> all.add(file.forEachTask()));
    }
    return Flags.accepted(() -> InputArgument.fitting(all));
  }

  /** Uploads the job's files and returns it, with an id so that resending cannot run it twice. */
  JobSpec prepare(Supplier<NodeApi> api, Terminal terminal) throws InterruptedException {
    List<InputArgument> given = inputs();
    JobSpec job = describe(given);
    InputArgument.uploadAll(given, api, terminal);
    return job;
  }

  /** Returns the deadline for the caller's own use, and leaves it out of the job. */
  Optional<Duration> takeDeadline() {
    Duration time = parsed("--deadline", deadline, Durations::parse);
    deadline = null;
    if (time != null && time.isZero()) {
      throw new UsageException("--deadline must be above zero");
    }
    return Optional.ofNullable(time);
  }

  private JobSpec.@Nullable Tune tune() {
    // A call has a deadline of its own, and any other job has one only to be tuned by.
    if (tunedTier == null ? deadline != null && function == null : deadline == null) {
      throw new UsageException("--tune and --deadline go together");
    }
    return tunedTier == null
        ? null
        : new JobSpec.Tune(
            tunedTier, requireNonNull(parsed("--deadline", deadline, Durations::parse)));
  }

  /** Starts a job with the one thing that it runs. */
  private JobSpec.Builder work() {
    if (function != null) {
      if (handler != null || !command.isEmpty()) {
        throw new UsageException("--function goes in place of a command or a handler");
      }
      return JobSpec.function(function).deadline(parsed("--deadline", deadline, Durations::parse));
    }
    if (handler != null) {
      if (!command.isEmpty()) {
        throw new UsageException("a job takes a command or a handler, not both");
      }
      return JobSpec.handler(handler);
    }
    if (command.isEmpty()) {
      throw new UsageException(
          "name a command after --, or a handler with --handler, or a --function");
    }
    return JobSpec.command(command);
  }

  private JobSpec spec(List<JobInput> files) {
    JobSpec.Builder job = work();
    environment.env().forEach(job::env);
    environment.secrets().forEach(job::secret);
    files.forEach(job::input);
    return job.id(requireNonNullElseGet(id, () -> UUID.randomUUID().toString()))
        .payload(parsed("--payload", payload, JobOptions::json))
        .after(after)
        .array(array)
        .parallel(parallel)
        .copies(copies)
        .tags(
            requireNonNullElse(
                parsed("--tag", tags.isEmpty() ? null : String.join(",", tags), Tags::parse),
                Map.of()))
        .weight(weight)
        .estimate(parsed("--estimate", estimate, Durations::parse))
        .timeout(parsed("--timeout", timeout, Durations::parse))
        .retries(retries)
        .requires(environment.requires())
        .memory(environment.memory())
        .kind(kind)
        .outputs(outputs)
        .image(environment.image)
        .cpus(cpus)
        .preemptible(noPreempt ? Boolean.FALSE : null)
        .workers(workers)
        .gpus(gpus)
        .priority(priority)
        .stay(stay)
        .tune(tune())
        .journal(noJournal ? Boolean.FALSE : null)
        .build();
  }

  private static JsonNode json(String text) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("expected JSON, like {\"work\": \"200ms\"}");
    }
    return TypedInput.JSON.parse(text.getBytes(UTF_8));
  }
}
