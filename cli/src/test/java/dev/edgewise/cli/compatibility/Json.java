package dev.edgewise.cli.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** JSON as plain trees, so that no class of the product decides what a test can see. */
final class Json {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final YAMLMapper YAML = new YAMLMapper();

  private Json() {}

  static JsonNode parse(String json) throws IOException {
    return JSON.readTree(json);
  }

  /** Reads YAML, in which the tests write requests, as it needs few quotes. */
  static ObjectNode yaml(String text) throws IOException {
    return (ObjectNode) YAML.readTree(text);
  }

  static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  /** Asserts that every value is still there. A later release may add fields. */
  static void assertKeeps(String what, JsonNode before, JsonNode after) {
    assertThat(losses("", before, after)).as("what %s lost, now %s", what, after).isEmpty();
  }

  static List<String> losses(String path, JsonNode before, JsonNode after) {
    List<String> losses = new ArrayList<>();
    if (before.isObject() && after.isObject()) {
      before.forEachEntry(
          (name, value) -> losses.addAll(losses(path + "/" + name, value, after.path(name))));
    } else if (before.isArray() && after.isArray() && before.size() == after.size()) {
      for (int i = 0; i < before.size(); i++) {
        losses.addAll(losses(path + "/" + i, before.get(i), after.get(i)));
      }
    } else if ((before.isNumber() && after.isNumber())
        ? before.doubleValue() != after.doubleValue()
        : !before.equals(after)) {
      losses.add(path + " was " + before + ", and is " + (after.isMissingNode() ? "gone" : after));
    }
    return losses;
  }
}
