package dev.edgewise.node.model.run;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Rough sizes in bytes, so that queues can be limited by what they hold and not only by count. */
public final class Sizes {
  private static final long PER_VALUE = 48;
  public static final long PER_JOB = 256;

  private Sizes() {}

  public static long declaredMemory(JobSpec job) {
    return job.memory() == null ? 0 : job.memory().bytes();
  }

  public static long of(JobSpec job) {
    return PER_JOB
        + of(job.command())
        + of(job.env())
        + of(job.requires())
        + of(job.secrets())
        + of(job.payload())
        + of(job.outputs())
        + of(job.after())
        + of(job.tags())
        + (job.array() == null ? 0 : job.array().length())
        + ofInputs(job.inputs());
  }

  public static long of(AttemptOutcome outcome) {
    Answer answer = outcome.answer();
    return of(outcome.result())
        + (answer == null || answer.body() == null ? 0 : answer.body().length)
        + ofOutputs(outcome.outputs());
  }

  public static long ofOutputs(List<JobOutput> outputs) {
    long bytes = 0;
    for (JobOutput output : outputs) {
      bytes += PER_JOB + output.name().length();
    }
    return bytes;
  }

  public static long of(@Nullable JsonNode value) {
    if (value == null) {
      return 0;
    }
    long bytes = PER_VALUE;
    if (value.isTextual()) {
      bytes += value.textValue().length();
    } else if (value instanceof BinaryNode binary) {
      bytes += binary.binaryValue().length;
    } else if (value.isBigDecimal() || value.isBigInteger()) {
      bytes += value.decimalValue().precision();
    }
    for (Map.Entry<String, JsonNode> field : value.properties()) {
      bytes += PER_VALUE + field.getKey().length();
    }
    for (JsonNode child : value) {
      bytes += of(child);
    }
    return bytes;
  }

  private static long of(Map<String, String> pairs) {
    return pairs.isEmpty() ? 0 : of(pairs.keySet()) + of(pairs.values());
  }

  private static long of(Collection<String> texts) {
    long bytes = 0;
    for (String text : texts) {
      bytes += PER_VALUE + text.length();
    }
    return bytes;
  }

  private static long ofInputs(List<JobInput> inputs) {
    long bytes = 0;
    for (JobInput input : inputs) {
      bytes += PER_JOB + input.name().length() + (input.url() == null ? 0 : input.url().length());
    }
    return bytes;
  }
}
