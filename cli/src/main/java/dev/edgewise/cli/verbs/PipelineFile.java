package dev.edgewise.cli.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.Pipeline;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.YamlInput;
import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.api.internal.format.TaskId;
import dev.edgewise.cli.options.UsageException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A pipeline in YAML, whose steps are jobs. The whole file is checked before anything is sent. */
record PipelineFile(Pipeline pipeline, List<InputArgument> inputs) {
  private static final int MAX_BYTES = 1 << 20;
  private static final int HASH_DIGITS = 8;
  private static final int MAX_STEM = 48;
  private static final Pattern STEPS_KEY = Pattern.compile("(?m)^\uFEFF?steps *:");
  private static final Pattern STEP_NAME = Pattern.compile("[A-Za-z][\\w-]{0,47}");

  /** Returns whether a file that was given to {@code submit} is one, rather than JSON Lines. */
  static boolean isOne(Path file, byte[] content) {
    return file.toString().matches("(?is).*\\.ya?ml")
        || STEPS_KEY
            .matcher(new String(content, 0, Math.min(content.length, MAX_BYTES), UTF_8))
            .find();
  }

  /**
   * Reads each local file to its end, for its checksum. A name that is given replaces the file's.
   */
  static PipelineFile parse(Path file, byte[] content, @Nullable String givenName) {
    try {
      if (content.length > MAX_BYTES) {
        throw new IllegalArgumentException(
            "it is larger than the limit of " + new ByteSize(MAX_BYTES));
      }
      JsonNode tree = YamlInput.parse(content);
      checkShape(tree);
      List<PipelineStep> steps = readSteps(tree.path("steps"), content, file.resolveSibling(""));
      String name =
          givenName != null
              ? givenName
              : tree.hasNonNull("name") ? tree.path("name").asText() : nameFor(file, steps);
      Pipeline pipeline = pipelineOf(Pipeline.checkName(name), steps);
      if (Wire.bytes(pipeline).length > Wire.MAX_REQUEST_BYTES) {
        throw new IllegalArgumentException(
            "its steps and the list of their files are longer than "
                + new ByteSize(Wire.MAX_REQUEST_BYTES)
                + "; split it, or pack some files with tar");
      }
      return new PipelineFile(
          pipeline, steps.stream().flatMap(step -> step.inputs().stream()).toList());
    } catch (IllegalArgumentException e) {
      throw new UsageException(
          JobFile.nameOf(file) + ": " + e.getMessage() + ". Nothing was submitted", e);
    }
  }

  private static void checkShape(JsonNode tree) {
    if (!tree.isObject()) {
      throw new IllegalArgumentException("expected 'steps:', and under it each step by its name");
    }
    for (Map.Entry<String, JsonNode> field : tree.properties()) {
      if (!List.of("name", "steps").contains(field.getKey())) {
        throw new IllegalArgumentException(
            "unknown field '" + field.getKey() + "'; a pipeline has only 'name' and 'steps'");
      }
    }
    if (!tree.path("steps").isObject() || tree.path("steps").isEmpty()) {
      throw new IllegalArgumentException(
          "under 'steps:', write each step as its name and a colon, with no dash before it");
    }
    if (tree.path("steps").size() > Pipeline.MAX_JOBS) {
      throw new IllegalArgumentException("a pipeline has at most " + Pipeline.MAX_JOBS + " steps");
    }
  }

  private static List<PipelineStep> readSteps(JsonNode written, byte[] content, Path base) {
    JsonNode guessed =
        written.findValue("payload") == null
            ? written
            : YamlInput.withGuessedTypes(content).path("steps");
    List<PipelineStep> steps = new ArrayList<>();
    for (Map.Entry<String, JsonNode> step : written.properties()) {
      String name = step.getKey();
      try {
        if (!STEP_NAME.matcher(name).matches()) {
          throw new IllegalArgumentException(
              "a step's name is up to 48 letters, digits, _ or -, and starts with a letter");
        }
        steps.add(
            PipelineStep.read(name, step.getValue(), guessed.path(name).path("payload"), base));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException("step '" + name + "': " + e.getMessage(), e);
      }
    }
    return steps;
  }

  private static Pipeline pipelineOf(String name, List<PipelineStep> steps) {
    Set<String> names = steps.stream().map(PipelineStep::name).collect(Collectors.toSet());
    UnaryOperator<String> qualified =
        id -> names.contains(TaskId.parse(id).map(TaskId::array).orElse(id)) ? name + "." + id : id;
    return new Pipeline(name, steps.stream().map(step -> step.asJob(qualified)).toList());
  }

  /** The same steps and files give the same name, and any change gives another. */
  private static String nameFor(Path file, List<PipelineStep> steps) {
    String stem =
        String.valueOf(file.getFileName())
            .replaceFirst("\\.[^.]*$", "")
            .replaceAll("[^\\w-]+", "-")
            .replaceFirst("^-+", "");
    String shortened =
        stem.isEmpty() ? "pipeline" : stem.substring(0, Math.min(stem.length(), MAX_STEM));
    MessageDigest digest = Digests.start();
    digest.update(Wire.bytes(pipelineOf(shortened, steps)));
    return shortened + "-" + Digests.finish(digest).substring(0, HASH_DIGITS);
  }
}
