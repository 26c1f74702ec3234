package dev.edgewise.coordinator.cells;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.edgewise.api.internal.Spelling;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** A value of a YAML file that knows its place. Text stays as typed, so 0e4a51 is no number. */
final class YamlValue {
  private static final int MAX_DEPTH = 50;
  private static final int MAX_VALUES = 1_000_000;

  /** Aliases share their nodes, so a small file can stand for any number of values. */
  private static final class Budget {
    int left = MAX_VALUES;
  }

  private final @Nullable Node node;
  private final String path;
  private final int line;
  private final Budget budget;

  private YamlValue(@Nullable Node node, String path, int line, Budget budget) {
    this.node = node == null || node.getTag().equals(Tag.NULL) ? null : node;
    this.path = path;
    this.line = line;
    this.budget = budget;
  }

  static YamlValue parse(byte[] text) {
    LoaderOptions limits = new LoaderOptions();
    limits.setNestingDepthLimit(MAX_DEPTH);
    limits.setMaxAliasesForCollections(MAX_VALUES);
    try {
      Node root = new Yaml(limits).compose(new UnicodeReader(new ByteArrayInputStream(text)));
      return new YamlValue(root, "", 1, new Budget());
    } catch (MarkedYAMLException broken) {
      throw new IllegalArgumentException(
          "line %d: not valid YAML: %s%s"
              .formatted(
                  broken.getProblemMark().getLine() + 1,
                  (requireNonNullElse(broken.getContext(), "") + " " + broken.getProblem()).strip(),
                  new String(text, UTF_8).contains("\u00A0")
                      ? "; the file has a non-breaking space, which YAML takes for a letter"
                      : ""),
          broken);
    } catch (YAMLException broken) {
      throw new IllegalArgumentException(
          broken.getCause() instanceof IOException
              ? "not text in UTF-8 or UTF-16"
              : "not readable as YAML: " + broken.getMessage(),
          broken);
    }
  }

  IllegalArgumentException mistake(String cause) {
    return new IllegalArgumentException(
        "line %d%s: %s".formatted(line, path.isEmpty() ? "" : ", " + path, cause));
  }

  /** Gives a constructor's complaint this value's place. */
  <T> T checked(Supplier<T> constructor) {
    try {
      return constructor.get();
    } catch (IllegalArgumentException invalid) {
      throw mistake(String.valueOf(invalid.getMessage()));
    }
  }

  IllegalArgumentException unknown(String what, String typed, Collection<String> valid) {
    return mistake(
        "unknown %s '%s'; %s"
            .formatted(
                what,
                typed,
                valid.isEmpty()
                    ? "there is none to choose from"
                    : "the nearest valid one is '" + Spelling.nearest(typed, valid) + "'"));
  }

  /** Returns a mapping's entries in order; an absent value has none. */
  Map<String, YamlValue> entries() {
    return entries(0);
  }

  /** Checks that a mapping has only these keys, and returns how to look one up. */
  Function<String, YamlValue> fields(String... keys) {
    Map<String, YamlValue> given = entries();
    List<String> valid = List.of(keys);
    given.forEach(
        (key, value) -> {
          if (!valid.contains(key)) {
            throw value.unknown("key", key, valid);
          }
        });
    return key ->
        requireNonNullElseGet(given.get(key), () -> new YamlValue(null, pathTo(key), line, budget));
  }

  /** Returns a list's items; an absent value has none. */
  List<YamlValue> items() {
    if (node == null) {
      return List.of();
    }
    if (!(node instanceof SequenceNode sequence)) {
      throw mistake("expected a list, with '- ' before each item");
    }
    List<YamlValue> items = new ArrayList<>();
    for (Node item : sequence.getValue()) {
      items.add(inner(item, path + "[" + items.size() + "]", item));
    }
    return items;
  }

  @Nullable String optionalText() {
    if (node == null) {
      return null;
    }
    if (!(node instanceof ScalarNode scalar)) {
      throw mistake("expected a single value");
    }
    return scalar.getValue().isBlank() ? null : scalar.getValue().strip();
  }

  String text() {
    String text = optionalText();
    if (text == null) {
      throw mistake("a value is required");
    }
    return text;
  }

  int count() {
    if (!text().matches("\\+?\\d{1,9}(\\.0+)?")) {
      throw mistake("expected a whole number of up to nine digits, not '" + text() + "'");
    }
    return new BigDecimal(text()).intValue();
  }

  boolean flag() {
    return switch (requireNonNullElse(optionalText(), "false").toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw mistake("expected true or false, not '" + text() + "'");
    };
  }

  private Map<String, YamlValue> entries(int merges) {
    Map<String, YamlValue> entries = new LinkedHashMap<>();
    if (node == null) {
      return entries;
    }
    if (!(node instanceof MappingNode mapping)) {
      throw mistake("expected entries as 'key: value'");
    }
    if (merges > MAX_DEPTH) {
      throw mistake("merge keys are nested more than " + MAX_DEPTH + " deep");
    }
    List<YamlValue> merged = new ArrayList<>();
    for (NodeTuple entry : mapping.getValue()) {
      Node key = entry.getKeyNode();
      if (key.getTag().equals(Tag.MERGE)) {
        YamlValue source = inner(entry.getValueNode(), path, key);
        merged.addAll(source.node instanceof SequenceNode ? source.items() : List.of(source));
      } else {
        String name = inner(key, path, key).text();
        YamlValue value = inner(entry.getValueNode(), pathTo(name), key);
        if (entries.put(name, value) != null) {
          throw value.mistake("this key is given twice");
        }
      }
    }
    merged.forEach(source -> source.entries(merges + 1).forEach(entries::putIfAbsent));
    return entries;
  }

  private String pathTo(String key) {
    return path.isEmpty() ? key : path + "." + key;
  }

  private YamlValue inner(Node value, String itsPath, Node start) {
    if (--budget.left < 0) {
      throw mistake("there are more than " + MAX_VALUES + " values once aliases are written out");
    }
    return new YamlValue(value, itsPath, start.getStartMark().getLine() + 1, budget);
  }
}
