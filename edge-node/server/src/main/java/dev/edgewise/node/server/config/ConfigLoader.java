package dev.edgewise.node.server.config;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.management.OperatingSystemMXBean;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.YamlInput;
import dev.edgewise.api.internal.client.LocalToken;
import dev.edgewise.node.transport.fleet.Invitation;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lays the config file over the defaults, the environment over that, and the flags over all. */
public final class ConfigLoader {
  private static final int MAX_FILE_BYTES = 1 << 20;
  private static final List<String> PATH_KEYS =
      SettingKeys.all()
          .filter(key -> key.getType() == Path.class)
          .map(RecordComponent::getName)
          .toList();
  private static final long MEBIBYTE = 1 << 20;

  private ConfigLoader() {}

  /**
   * Returns the settings. An {@link IllegalArgumentException} names the key at fault, and its file
   * or variable.
   *
   * @param flags has the keys of the file; a null means that the flag was not given
   */
  public static NodeSettings load(
      @Nullable Path file, JsonNode flags, Map<String, String> environment) {
    for (Map.Entry<String, JsonNode> flag : flags.properties()) {
      if (flag.getValue().isTextual() && flag.getValue().asText().isBlank()) {
        throw new IllegalArgumentException("the flag for " + flag.getKey() + " is empty");
      }
    }
    ObjectNode settings = defaults();
    if (file != null) {
      try {
        overlay(settings, read(file, environment));
        // On its own first, so that a mistake in a flag is not blamed on the file.
        finish(settings.deepCopy(), environment);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
      }
    }
    return complete(settings, flags, environment).from(file);
  }

  /** Takes JSON in place of the file. Its relative paths start at the working directory. */
  public static NodeSettings loadJson(byte[] json, Map<String, String> environment) {
    JsonNode given = YamlInput.parse(json);
    if (given instanceof ObjectNode object) {
      resolvePaths(object, Path.of("").toAbsolutePath()::resolve, environment);
    }
    ObjectNode settings = defaults();
    overlay(settings, given);
    return complete(settings, JsonNodeFactory.instance.objectNode(), environment);
  }

  private static NodeSettings complete(
      ObjectNode settings, JsonNode flags, Map<String, String> environment) {
    Map<String, JsonNode> variables = variables(environment);
    ObjectNode all = layered(settings, variables.values(), flags);
    if (detectsGpus(all)) {
      NvidiaSmi.gpus(environment.getOrDefault("PATH", "")).forEach(all.putArray("gpus")::add);
    }
    try {
      return finish(all, environment);
    } catch (IllegalArgumentException mistake) {
      // Settings are checked together. The variable at fault is the one without which all is well.
      for (String suspect : variables.keySet()) {
        Map<String, JsonNode> others = new TreeMap<>(variables);
        others.remove(suspect);
        if (!recurs(mistake, layered(settings, others.values(), flags), environment)) {
          throw new IllegalArgumentException(suspect + ": " + mistake.getMessage(), mistake);
        }
      }
      throw mistake;
    }
  }

  private static Map<String, JsonNode> variables(Map<String, String> environment) {
    Map<String, JsonNode> variables = new TreeMap<>();
    for (String variable : new TreeSet<>(environment.keySet())) {
      String value = environment.getOrDefault(variable, "").strip();
      try {
        if (variable.startsWith(EnvironmentSettings.PREFIX) && !value.isEmpty()) {
          variables.put(variable, EnvironmentSettings.read(variable, value, YamlInput::parse));
        }
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(variable + ": " + e.getMessage(), e);
      }
    }
    return variables;
  }

  private static ObjectNode layered(
      ObjectNode base, Collection<JsonNode> variables, JsonNode flags) {
    ObjectNode settings = base.deepCopy();
    variables.forEach(variable -> overlay(settings, variable.deepCopy()));
    overlay(settings, flags);
    return settings;
  }

  private static boolean recurs(
      IllegalArgumentException mistake, ObjectNode settings, Map<String, String> environment) {
    try {
      finish(settings, environment);
      return false;
    } catch (IllegalArgumentException e) {
      return Objects.equals(e.getMessage(), mistake.getMessage());
    }
  }

  private static NodeSettings finish(ObjectNode settings, Map<String, String> environment) {
    if (detectsGpus(settings)) {
      // These settings are only being checked, and a later layer may yet list the GPUs.
      settings.putArray("gpus");
    } else if (settings.path("gpus").isValueNode()) {
      throw new IllegalArgumentException(
          "gpus must be auto or a list of indices, like [0, 1], not '%s'"
              .formatted(settings.path("gpus").asText()));
    }
    if (settings.path("invitation").isTextual()) {
      Optional.ofNullable(Invitation.parse(settings.path("invitation").asText()).machine())
          .ifPresent(machine -> settings.put("name", machine));
    }
    if (!settings.hasNonNull("dataDir")) {
      settings.put(
          "dataDir",
          LocalToken.directory(environment)
              .resolve("nodes")
              .resolve(settings.path("name").asText())
              .toString());
    }
    if (!settings.hasNonNull("pluginDir")) {
      settings.put("pluginDir", Path.of(settings.path("dataDir").asText(), "plugins").toString());
    }
    return SettingKeys.bind(YamlInput.TYPED, settings);
  }

  // The flag --gpus always gives a list, so auto may be its only item.
  private static boolean detectsGpus(ObjectNode settings) {
    JsonNode gpus = settings.path("gpus");
    return (gpus.size() == 1 ? gpus.path(0) : gpus).asText().equals("auto");
  }

  private static ObjectNode defaults() {
    long memory =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    ObjectNode settings = JsonNodeFactory.instance.objectNode();
    SettingKeys.records().forEach(type -> overlay(settings, defaultsBeside(type)));
    return settings
        .put("slots", Runtime.getRuntime().availableProcessors())
        .put("memory", memory * 3 / 4 / MEBIBYTE + "MiB");
  }

  private static JsonNode defaultsBeside(Class<?> type) {
    try (InputStream text = requireNonNull(type.getResourceAsStream("defaults.yaml"))) {
      return YamlInput.TYPED.parse(text.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static JsonNode read(Path file, Map<String, String> environment) {
    JsonNode settings;
    try {
      if (Files.size(file) > MAX_FILE_BYTES) {
        throw new IllegalArgumentException(
            "larger than the limit of " + new ByteSize(MAX_FILE_BYTES));
      }
      settings = YamlInput.parse(Files.readAllBytes(file));
    } catch (IOException e) {
      throw new IllegalArgumentException(
          e instanceof NoSuchFileException ? "no such file" : "cannot be read: " + e, e);
    }
    if (settings instanceof ObjectNode object) {
      resolvePaths(object, file.toAbsolutePath()::resolveSibling, environment);
    } else if (!settings.asText("").isEmpty() || settings.isArray()) {
      throw new IllegalArgumentException("expected settings as 'key: value', one to a line");
    }
    return settings;
  }

  private static void resolvePaths(
      ObjectNode object, Function<String, Path> resolve, Map<String, String> environment) {
    for (String key : PATH_KEYS) {
      if (object.path(key).isValueNode() && !object.path(key).isNull()) {
        String typed = object.path(key).asText();
        String path =
            typed.startsWith("~/")
                ? environment.getOrDefault("HOME", System.getProperty("user.home"))
                    + typed.substring(1)
                : typed;
        object.put(key, resolve.apply(path).toString());
      }
    }
  }

  private static void overlay(ObjectNode below, JsonNode above) {
    for (Map.Entry<String, JsonNode> setting : above.properties()) {
      if (setting.getValue().isObject()
          && below.get(setting.getKey()) instanceof ObjectNode section) {
        overlay(section, setting.getValue());
      } else if (!setting.getValue().isNull() || !below.has(setting.getKey())) {
        // An unknown key is kept so that it is refused: YAML reads {age:3d} as a key with no value.
        below.set(setting.getKey(), setting.getValue());
      }
    }
  }
}
