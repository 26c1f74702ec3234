package dev.edgewise.cli.verbs;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.JobIds;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.YamlInput;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * One step of a pipeline file. The ids in its job are still the bare names of steps, without the
 * pipeline's name in front.
 */
record PipelineStep(String name, JobSpec job, List<InputArgument> inputs) {
  private static final List<String> LISTS = List.of("after", "inputs", "each", "outputs");

  /**
   * A step has a job's fields. It writes inputs as the flags do, and may have a shell script in
   * {@code run}.
   */
  static PipelineStep read(String name, JsonNode written, JsonNode payload, Path base) {
    if (!(written instanceof ObjectNode fields)) {
      throw new IllegalArgumentException("expected its fields under its name, like 'run: echo hi'");
    }
    if (fields.has("id")) {
      throw new IllegalArgumentException(
          "a step takes no id, which is made of the pipeline's name and its own");
    }
    for (String field : LISTS) {
      JsonNode single = fields.path(field);
      if (single.isTextual()) {
        fields.putArray(field).add(single);
      }
    }
    takeScript(fields);
    if (fields.has("payload")) {
      fields.set("payload", payload);
    }
    List<InputArgument> inputs = new ArrayList<>(takeInputs(fields, "inputs", base));
    takeInputs(fields, "each", base).forEach(input -> inputs.add(input.forEachTask()));
    fields
        .put("id", name)
        .set(
            "inputs",
            Wire.tree(InputArgument.fitting(inputs).stream().map(InputArgument::input).toList()));
    return new PipelineStep(name, YamlInput.TYPED.convert(fields, JobSpec.class), inputs);
  }

  /** Returns its job, with {@code qualified} applied to its own id and to each that it names. */
  JobSpec asJob(UnaryOperator<String> qualified) {
    return JobIds.replaced(job, qualified).id(qualified.apply(name)).build();
  }

  private static void takeScript(ObjectNode fields) {
    JsonNode script = fields.remove("run");
    if (fields.path("command").isTextual()) {
      throw new IllegalArgumentException(
          "command must be a list, like [echo, hi]; for a line of shell, write 'run:'");
    }
    if (script != null && (!script.isTextual() || fields.has("command"))) {
      throw new IllegalArgumentException(
          "run is a shell script as text, and goes in place of command");
    }
    if (script != null) {
      fields.putArray("command").add("sh").add("-ec").add(script);
    }
  }

  private static List<InputArgument> takeInputs(ObjectNode fields, String field, Path base) {
    JsonNode places = requireNonNullElse(fields.remove(field), NullNode.getInstance());
    if (places.isObject() || !places.valueStream().allMatch(JsonNode::isTextual)) {
      throw new IllegalArgumentException(
          field
              + " must be a list of places, like [data.csv, 'clips/*.mp4', found=job://detect/out]");
    }
    return places
        .valueStream()
        .flatMap(place -> InputArgument.parse(place.asText(), base).stream())
        .toList();
  }
}
