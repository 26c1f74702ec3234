package dev.edgewise.cli.reference;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.server.feature.Feature;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Writes the reference of the settings from the comments in each {@code defaults.yaml}. */
final class SettingReference {
  private static final String OPENING =
      """
      # Settings

      This page is generated from the files of defaults in the source. A setting is taken from a flag, else from a variable,
      else from the YAML file that is given with `--config`, and else from its default. The variable of `limits.logSize` is
      `EDGEWISE_NODE_LIMITS_LOG_SIZE`, and a list or a map in a variable is YAML in brackets or braces.

      ```yaml
      name: gate-1
      slots: 4
      labels: {camera: front}
      limits: {logSize: 8MiB}
      ```

      Relative paths in the file start from the file, and `~/` is your home directory. Switches are `true` or `false`, and
      YAML's aliases are refused. `edgewise doctor` [checks the result](../guides/deployment.md#one-node).
      """;
  private static final Pattern KEY = Pattern.compile("( *)(#?)(\\w+):(.*)");
  private static final Pattern PAGE = Pattern.compile("docs/(\\S+/([\\w-]+)\\.md(?:#[\\w-]+)?)");

  private final StringBuilder page = new StringBuilder(OPENING);
  private final Set<String> described = new HashSet<>();

  SettingReference() throws IOException {
    for (Class<?> type : records().toList()) {
      try (InputStream defaults = type.getResourceAsStream("defaults.yaml")) {
        read(new String(defaults.readAllBytes(), UTF_8).lines().toList());
      }
    }
  }

  String page() {
    return page.toString();
  }

  /** Returns the keys that the code takes and the page lacks, and the other way round. */
  Set<String> mismatches() {
    Set<String> strays = new TreeSet<>(described);
    records()
        .flatMap(type -> keysOf(type, ""))
        .forEach(
            key -> {
              if (!strays.remove(key)) {
                strays.add(key);
              }
            });
    return strays;
  }

  private static Stream<Class<?>> records() {
    List<Class<?>> types = new ArrayList<>();
    for (Feature<?> feature : ServiceLoader.load(Feature.class)) {
      types.add(feature.settingsType());
    }
    Stream<Class<?>> features = types.stream().sorted(Comparator.comparing(Class::getName));
    return Stream.concat(Stream.of(NodeConfig.class), features);
  }

  private Stream<String> keysOf(Class<?> type, String prefix) {
    return Stream.of(type.getRecordComponents())
        .flatMap(
            component -> {
              String key = prefix + component.getName();
              return described.contains(key) || !component.getType().isRecord()
                  ? Stream.of(key)
                  : keysOf(component.getType(), key + ".");
            });
  }

  private void read(List<String> lines) {
    List<String> comment = new ArrayList<>();
    String group = "";
    for (String line : lines) {
      Matcher key = KEY.matcher(line);
      if (line.startsWith("## ")) {
        page.append("\n%s\n\n| Key | Default | Meaning |\n|---|---|---|\n".formatted(line));
      } else if (line.isBlank()) {
        comment.clear();
      } else if (!key.matches()) {
        comment.add(line.strip().substring("# ".length()));
      } else if (key.group(4).isEmpty()) {
        group = key.group(3) + ".";
      } else {
        String value = key.group(4).strip();
        add(
            (key.group(1).isEmpty() ? "" : group) + key.group(3),
            key.group(2).isEmpty() ? "`" + value + "`" : value,
            String.join(" ", comment));
        comment.clear();
      }
    }
  }

  private void add(String key, String usual, String meaning) {
    if (!meaning.isEmpty()) {
      described.add(key);
    }
    page.append(
        "| `%s` | %s | %s |\n"
            .formatted(key, usual, PAGE.matcher(meaning).replaceAll("[$2](../$1)")));
  }
}
