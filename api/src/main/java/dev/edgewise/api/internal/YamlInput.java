package dev.edgewise.api.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.Event;

/** YAML as a person wrote it. An {@link IllegalArgumentException} says what is wrong, and where. */
public final class YamlInput {
  /** Keeps each value as it was typed, until a field asks for a number. */
  public static final TypedInput TYPED = TypedInput.forUntyped(new YAMLMapper());

  private YamlInput() {}

  /**
   * Jackson reads the alias *a as the text "a", and puts a syntax error at the token before it. So
   * SnakeYAML is asked about both.
   */
  public static JsonNode parse(byte[] text) {
    JsonNode tree;
    try {
      tree = TYPED.parse(text);
    } catch (IllegalArgumentException e) {
      if (e.getCause() != null && e.getCause().getCause() instanceof MarkedYAMLException broken) {
        throw new IllegalArgumentException(
            "not valid YAML at line %d: %s"
                .formatted(broken.getProblemMark().getLine() + 1, broken.getProblem()),
            e);
      }
      throw e;
    }
    for (Event event : new Yaml().parse(new StringReader(new String(text, UTF_8)))) {
      if (event instanceof AliasEvent alias) {
        throw new IllegalArgumentException(
            "line %d: aliases are not supported; write out the value of *%s"
                .formatted(alias.getStartMark().getLine() + 1, alias.getAnchor()));
      }
    }
    return tree;
  }

  /**
   * Reads text that {@link #parse} has taken, with numbers and truth values as YAML guesses them.
   */
  public static JsonNode withGuessedTypes(byte[] text) {
    try {
      return new YAMLMapper().readTree(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
