package dev.edgewise.cli.verbs;

import static dev.edgewise.cli.options.Flags.parsed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.TypedInput;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.options.UsageException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IModelTransformer;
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

  @Option(names = "--payload", paramLabel = "JSON", description = "The handler's input.")
  @Nullable String payload;

  @Option(
      names = {"-e", "--env"},
      paramLabel = "NAME=VALUE",
      description = "Set a variable. Repeatable.")
  List<String> env = new ArrayList<>();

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
      names = {"--require", "--requires"},
      paramLabel = "LABEL=VALUE",
      description = "A label that its node must have. Repeatable.")
  List<String> requires = new ArrayList<>();

  @Option(names = "--memory", paramLabel = "SIZE", description = "What it holds, like 512MiB.")
  @Nullable String memory;

  @Option(
      names = "--kind",
      paramLabel = "NAME",
      description = "Groups jobs whose run times are alike.")
  @Nullable String kind;

  @Option(
      names = "--input",
      paramLabel = "[NAME=]FILE|URL",
      description = "Put a file in its directory. A URL may end in #sha256=HEX. Repeatable.")
  List<String> inputs = new ArrayList<>();

  @Option(
      names = "--output",
      paramLabel = "NAME",
      description = "A file in its directory to keep. Repeatable.")
  List<String> outputs = new ArrayList<>();

  @Option(names = "--image", paramLabel = "REF", description = "Run CMD in this OCI image.")
  @Nullable String image;

  @Option(
      names = "--secret",
      paramLabel = "VAR=NAME",
      description = "Set a variable to the secret of that name. Repeatable.")
  List<String> secrets = new ArrayList<>();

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
      description = "The longest that a run should take, for --tune or trials.")
  @Nullable String deadline;

  @Spec CommandSpec self;

  /** Leaves everything from the program's name on to the job, with or without {@code --}. */
  static final class CommandComesLast implements IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec verb) {
      verb.parser().stopAtPositional(true);
      return verb;
    }
  }

  boolean anyGiven() {
    return self.args().stream().anyMatch(argument -> !argument.originalStringValues().isEmpty());
  }

  /** Uploads the job's files and returns it, with an id so that resending cannot run it twice. */
  JobSpec prepare(Supplier<NodeApi> api, Terminal terminal) throws InterruptedException {
    List<InputArgument> given =
        inputs.stream()
            .map(typed -> requireNonNull(parsed("--input", typed, InputArgument::parse)))
            .toList();
    JobSpec job = Flags.accepted(() -> spec(given.stream().map(InputArgument::input).toList()));
    for (InputArgument input : given) {
      input.upload(api.get(), terminal);
    }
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
    if ((tunedTier == null) != (deadline == null)) {
      throw new UsageException("--tune and --deadline go together");
    }
    return tunedTier == null
        ? null
        : new JobSpec.Tune(
            tunedTier, requireNonNull(parsed("--deadline", deadline, Durations::parse)));
  }

  private JobSpec spec(List<JobInput> files) {
    if (command.isEmpty() && handler == null) {
      throw new UsageException("name a command after --, or a handler with --handler");
    }
    if (!command.isEmpty() && handler != null) {
      throw new UsageException("a job takes a command or a handler, not both");
    }
    JobSpec.Builder job = handler == null ? JobSpec.command(command) : JobSpec.handler(handler);
    pairs("--env", env, true).forEach(job::env);
    pairs("--secret", secrets, true).forEach(job::secret);
    files.forEach(job::input);
    return job.id(requireNonNullElseGet(id, () -> UUID.randomUUID().toString()))
        .payload(parsed("--payload", payload, JobOptions::json))
        .weight(weight)
        .estimate(parsed("--estimate", estimate, Durations::parse))
        .timeout(parsed("--timeout", timeout, Durations::parse))
        .retries(retries)
        .requires(pairs("--require", requires, false))
        .memory(parsed("--memory", memory, ByteSize::parse))
        .kind(kind)
        .outputs(outputs)
        .image(image)
        .cpus(cpus)
        .preemptible(noPreempt ? Boolean.FALSE : null)
        .workers(workers)
        .gpus(gpus)
        .priority(priority)
        .stay(stay)
        .tune(tune())
        .build();
  }

  private static JsonNode json(String text) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("expected JSON, like {\"work\": \"200ms\"}");
    }
    return TypedInput.JSON.parse(text.getBytes(UTF_8));
  }

  private static Map<String, String> pairs(String flag, List<String> given, boolean lastWins) {
    Map<String, String> pairs = new HashMap<>();
    for (String pair : given) {
      int equals = pair.indexOf('=');
      if (equals < 1) {
        throw new UsageException(flag + " takes NAME=VALUE, not '" + pair + "'");
      }
      String name = pair.substring(0, equals);
      String value = pair.substring(equals + 1);
      String earlier = pairs.put(name, value);
      if (!lastWins && earlier != null && !earlier.equals(value)) {
        throw new UsageException(flag + " gives " + name + " two values, and a node has one");
      }
    }
    return pairs;
  }
}
