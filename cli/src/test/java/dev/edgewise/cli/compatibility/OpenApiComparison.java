package dev.edgewise.cli.compatibility;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds what a later OpenAPI file takes from a client of an earlier one. It knows the keywords that
 * Edgewise's file uses, and reports a change to any other. (openapi-diff 2.1 passes over removed
 * fields and narrowed types in this file.)
 */
final class OpenApiComparison {
  private static final Set<String> METHODS =
      Set.of("get", "head", "post", "put", "patch", "delete");
  private static final Set<String> UPPER_BOUNDS = Set.of("maximum", "maxLength", "maxItems");
  private static final Set<String> LOWER_BOUNDS = Set.of("minimum", "minLength", "minItems");
  private static final Set<String> PROSE =
      Set.of("description", "summary", "title", "example", "examples", "deprecated");

  private enum Direction {
    REQUEST,
    ANSWER
  }

  private final JsonNode oldFile;
  private final JsonNode newFile;
  private final List<String> breaks = new ArrayList<>();

  private OpenApiComparison(JsonNode oldFile, JsonNode newFile) {
    this.oldFile = oldFile;
    this.newFile = newFile;
  }

  static List<String> breaks(JsonNode oldFile, JsonNode newFile) {
    OpenApiComparison comparison = new OpenApiComparison(oldFile, newFile);
    comparison.each("", oldFile.required("paths"), newFile.path("paths"), comparison::route);
    return comparison.breaks;
  }

  private interface Step {
    void compare(String where, JsonNode was, JsonNode is);
  }

  /** Compares the members of two objects by name, and reports those that are gone. */
  private void each(String where, JsonNode was, JsonNode is, Step step) {
    was.forEachEntry(
        (name, member) -> {
          String place = (where + " " + name).strip();
          if (is.has(name)) {
            step.compare(place, resolve(oldFile, member), resolve(newFile, is.get(name)));
          } else {
            breaks.add(place + ": removed");
          }
        });
  }

  private void route(String where, JsonNode was, JsonNode is) {
    each(where, operations(oldFile, was), operations(newFile, is), this::operation);
  }

  private void operation(String where, JsonNode was, JsonNode is) {
    if (!is.path("security").isEmpty() && !is.path("security").equals(was.path("security"))) {
      breaks.add(where + ": needs other credentials");
    }
    each(
        where,
        was.path("parameters"),
        is.path("parameters"),
        (place, old, now) ->
            schema(place, old.path("schema"), now.path("schema"), Direction.REQUEST));
    is.path("parameters")
        .forEachEntry(
            (name, now) -> required(where + " " + name, was.path("parameters").path(name), now));
    JsonNode oldBody = resolve(oldFile, was.path("requestBody"));
    JsonNode newBody = resolve(newFile, is.path("requestBody"));
    required(where + " body", oldBody, newBody);
    content(where + " body", oldBody, newBody, Direction.REQUEST);
    each(
        where,
        was.path("responses"),
        is.path("responses"),
        (place, old, now) -> content(place, old, now, Direction.ANSWER));
  }

  private void required(String where, JsonNode was, JsonNode is) {
    if (is.path("required").asBoolean() && !was.path("required").asBoolean()) {
      breaks.add(where + ": now required");
    }
  }

  private void content(String where, JsonNode was, JsonNode is, Direction direction) {
    each(
        where,
        was.path("content"),
        is.path("content"),
        (place, old, now) -> schema(place, old.path("schema"), now.path("schema"), direction));
  }

  private void schema(String where, JsonNode oldSchema, JsonNode newSchema, Direction direction) {
    JsonNode was = resolve(oldFile, oldSchema);
    JsonNode is = resolve(newFile, newSchema);
    Set<String> keywords = new TreeSet<>();
    was.fieldNames().forEachRemaining(keywords::add);
    is.fieldNames().forEachRemaining(keywords::add);
    keywords.removeAll(PROSE);
    for (String keyword : keywords) {
      JsonNode old = was.path(keyword);
      JsonNode now = is.path(keyword);
      if (keyword.equals("properties")) {
        each(where, old, now, (place, a, b) -> schema(place, a, b, direction));
      } else if (keyword.equals("items")
          || (keyword.equals("additionalProperties") && !old.isBoolean() && !now.isBoolean())) {
        schema(where + " " + keyword, old, now, direction);
      } else if (!old.equals(now)
          && !(direction == Direction.REQUEST
              ? acceptsAsMuch(keyword, old, now)
              : promisesAsMuch(keyword, old, now))) {
        breaks.add("%s: %s was %s, and is %s".formatted(where, keyword, shown(old), shown(now)));
      }
    }
  }

  private static boolean acceptsAsMuch(String keyword, JsonNode old, JsonNode now) {
    if (now.isMissingNode()) {
      return true;
    } else if (UPPER_BOUNDS.contains(keyword)) {
      return old.isNumber() && now.asDouble() >= old.asDouble();
    } else if (LOWER_BOUNDS.contains(keyword)) {
      return old.isNumber() && now.asDouble() <= old.asDouble();
    }
    return switch (keyword) {
      case "type", "enum" -> !old.isMissingNode() && values(now).containsAll(values(old));
      case "required" -> values(old).containsAll(values(now));
      case "additionalProperties" -> now.asBoolean();
      default -> false;
    };
  }

  private static boolean promisesAsMuch(String keyword, JsonNode old, JsonNode now) {
    return switch (keyword) {
      case "required" -> values(now).containsAll(values(old));
      // A new value passes here. Whether the released clients can read it is for their own tests.
      case "enum" -> !now.isMissingNode() && values(now).containsAll(values(old));
      case "type" -> old.isMissingNode() || values(now).equals(values(old));
      default -> old.isMissingNode();
    };
  }

  private static Set<JsonNode> values(JsonNode oneOrMany) {
    return oneOrMany.isValueNode()
        ? Set.of(oneOrMany)
        : oneOrMany.valueStream().collect(Collectors.toSet());
  }

  private static String shown(JsonNode value) {
    return value.isMissingNode() ? "absent" : value.toString();
  }

  /** Returns a route's operations, each with what it inherits, and with its parameters by name. */
  private static JsonNode operations(JsonNode file, JsonNode route) {
    ObjectNode operations = ((ObjectNode) route).deepCopy().retain(METHODS);
    for (JsonNode each : operations) {
      ObjectNode operation = (ObjectNode) each;
      ObjectNode parameters = operation.objectNode();
      Stream.of(route, operation)
          .flatMap(owner -> owner.path("parameters").valueStream())
          .map(parameter -> resolve(file, parameter))
          .forEach(
              parameter ->
                  parameters.set(
                      parameter.path("in").asText() + ":" + parameter.path("name").asText(),
                      parameter));
      operation.set("parameters", parameters);
      operation.putIfAbsent("security", file.path("security"));
    }
    return operations;
  }

  /** Follows {@code $ref} and merges {@code allOf}, so that rearranging the file is no change. */
  private static JsonNode resolve(JsonNode file, JsonNode node) {
    if (!node.has("$ref") && !node.has("allOf")) {
      return node;
    }
    ObjectNode merged = ((ObjectNode) node).deepCopy().without(List.of("$ref", "allOf"));
    if (node.has("$ref")) {
      merge(merged, resolve(file, file.requiredAt(node.get("$ref").asText().substring(1))));
    }
    node.path("allOf").forEach(part -> merge(merged, resolve(file, part)));
    return merged;
  }

  private static void merge(ObjectNode into, JsonNode part) {
    part.forEachEntry(
        (name, value) -> {
          if (into.get(name) instanceof ObjectNode object) {
            merge(object, value);
          } else if (name.equals("required") && into.get(name) instanceof ArrayNode names) {
            value.forEach(names::add);
          } else {
            into.putIfAbsent(name, value.deepCopy());
          }
        });
  }
}
