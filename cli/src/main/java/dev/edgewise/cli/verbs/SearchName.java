package dev.edgewise.cli.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Wire;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Names a search of trials after all that its job says. The same command then finds the trials on
 * record, and a changed one makes its own.
 */
final class SearchName {
  private static final int HASH_CHARACTERS = 13;

  /** The id is random, and {@link #firstFields} has the others. */
  private static final List<String> LEFT_OUT_OF_THE_REST =
      List.of(
          "id",
          "command",
          "handler",
          "payload",
          "env",
          "requires",
          "inputs",
          "outputs",
          "weight",
          "estimate",
          "timeout",
          "retries",
          "memory",
          "kind");

  private SearchName() {}

  static String of(JobSpec job) {
    byte[] content = (firstFields(job) + theRest(job)).getBytes(UTF_8);
    return "trial-" + UUID.nameUUIDFromBytes(content).toString().substring(0, HASH_CHARACTERS);
  }

  // Stored trials were named after exactly this text, so it must not change.
  private static String firstFields(JobSpec job) {
    return job.command()
        + " "
        + job.handler()
        + job.payload()
        + new TreeMap<>(job.env())
        + new TreeMap<>(job.requires())
        + Arrays.asList(
            job.inputs(),
            job.outputs(),
            job.weight(),
            job.estimate(),
            job.timeout(),
            job.retries(),
            job.memory(),
            job.kind());
  }

  private static String theRest(JobSpec job) {
    ObjectNode rest = ((ObjectNode) Wire.tree(job)).without(LEFT_OUT_OF_THE_REST);
    return rest.isEmpty() ? "" : sorted(rest);
  }

  // The order of a map differs from one process to the next.
  private static String sorted(JsonNode value) {
    return value.isObject()
        ? value
            .propertyStream()
            .map(field -> field.getKey() + "=" + sorted(field.getValue()))
            .sorted()
            .toList()
            .toString()
        : value.toString();
  }
}
