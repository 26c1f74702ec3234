package dev.edgewise.api.internal;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.Durations;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A function as its owner deploys it. The fields that a job also has describe one instance.
 *
 * @param timeout the longest that a call may run, unless it sets its own
 * @param startTimeout the longest that an instance may take to listen
 * @param idleTimeout how long an instance above the minimum may go without a call
 * @param minInstances how many each site keeps warm
 */
public record FunctionSpec(
    List<String> command,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<JobInput> inputs,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> env,
    @Nullable String image,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> secrets,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> requires,
    @Nullable Integer cpus,
    @Nullable Integer gpus,
    @Nullable ByteSize memory,
    Duration timeout,
    Duration startTimeout,
    Duration idleTimeout,
    int minInstances) {
  public static final Duration USUAL_TIMEOUT = Duration.ofMinutes(1);
  public static final Duration USUAL_START_TIMEOUT = Duration.ofMinutes(2);
  public static final Duration USUAL_IDLE_TIMEOUT = Duration.ofHours(1);

  /** The largest payload or answer of a call. */
  public static final int MAX_BODY_BYTES = 16 << 20;

  private static final int MAX_MINIMUM = 256;

  /** Checks every field; an {@link IllegalArgumentException} names the one at fault. */
  public FunctionSpec {
    // What JSON leaves out arrives as null.
    command = List.copyOf(requireNonNullElse(command, List.of()));
    inputs = List.copyOf(requireNonNullElse(inputs, List.of()));
    env = sorted(env);
    secrets = sorted(secrets);
    requires = sorted(requires);
    timeout = within("timeout", requireNonNullElse(timeout, USUAL_TIMEOUT), Duration.ofDays(30));
    startTimeout =
        within(
            "startTimeout",
            requireNonNullElse(startTimeout, USUAL_START_TIMEOUT),
            Duration.ofHours(1));
    idleTimeout =
        within(
            "idleTimeout",
            requireNonNullElse(idleTimeout, USUAL_IDLE_TIMEOUT),
            Duration.ofDays(365));
    if (command.isEmpty()) {
      throw new IllegalArgumentException(
          "a function needs a command, which starts its HTTP server");
    }
    if (inputs.stream().anyMatch(input -> input.job() != null)) {
      throw new IllegalArgumentException(
          "a function's input cannot be a job's output; give its sha256");
    }
    if (inputs.stream().anyMatch(JobInput::each)) {
      throw new IllegalArgumentException(
          "a function's input cannot have each, which goes with an array");
    }
    if (minInstances < 0 || minInstances > MAX_MINIMUM) {
      throw new IllegalArgumentException(
          "minInstances must be from 0 to %d, not %d".formatted(MAX_MINIMUM, minInstances));
    }
    var unused = job(command, inputs, env, secrets).image(image).cpus(cpus).gpus(gpus).build();
  }

  /** Returns the job that an instance is, to whatever places, stages and confines jobs. */
  public JobSpec asJob() {
    return job(command, inputs, env, secrets)
        .image(image)
        .requires(requires)
        .cpus(cpus)
        .gpus(gpus)
        .memory(memory)
        .build();
  }

  private static JobSpec.Builder job(
      List<String> command,
      List<JobInput> inputs,
      Map<String, String> env,
      Map<String, String> secrets) {
    JobSpec.Builder job = JobSpec.command(command);
    inputs.forEach(job::input);
    env.forEach(job::env);
    secrets.forEach(job::secret);
    return job;
  }

  // In one order, so that equal functions have equal bytes.
  private static Map<String, String> sorted(@Nullable Map<String, String> pairs) {
    return pairs == null ? Map.of() : Collections.unmodifiableMap(new TreeMap<>(pairs));
  }

  private static Duration within(String field, Duration value, Duration most) {
    if (value.compareTo(most) > 0 || value.toMillis() < 1) {
      throw new IllegalArgumentException(field + " must be from 1ms to " + Durations.format(most));
    }
    return value;
  }
}
