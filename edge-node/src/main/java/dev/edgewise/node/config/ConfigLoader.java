package dev.edgewise.node.config;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.sun.management.OperatingSystemMXBean;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.LocalToken;
import dev.edgewise.api.internal.TypedInput;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lays the config file over the defaults, and the flags over both. */
public final class ConfigLoader {
  private static final TypedInput YAML = TypedInput.forUntyped(new YAMLMapper());
  private static final int MAX_FILE_BYTES = 1 << 20;
  private static final List<String> PATH_KEYS = List.of("dataDir", "pluginDir");
  private static final long MEBIBYTE = 1 << 20;

  private ConfigLoader() {}

  /**
   * Returns the settings. An {@link IllegalArgumentException} names the file and key at fault.
   *
   * @param flags has the keys of the file; a null means that the flag was not given
   */
  public static NodeConfig load(
      @Nullable Path file, JsonNode flags, Map<String, String> environment) {
    ObjectNode settings = defaults();
    if (file != null) {
      try {
        overlay(settings, read(file));
        // On its own first, so that a mistake in a flag is not blamed on the file.
        finish(settings.deepCopy(), environment);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
      }
    }
    overlay(settings, flags);
    return finish(settings, environment);
  }

  private static NodeConfig finish(ObjectNode settings, Map<String, String> environment) {
    if (!settings.has("dataDir")) {
      settings.put(
          "dataDir",
          LocalToken.directory(environment)
              .resolve("nodes")
              .resolve(settings.path("name").asText())
              .toString());
    }
    if (!settings.has("pluginDir")) {
      settings.put("pluginDir", Path.of(settings.path("dataDir").asText(), "plugins").toString());
    }
    return YAML.convert(settings, NodeConfig.class);
  }

  private static ObjectNode defaults() {
    long memory =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    try (InputStream text =
        requireNonNull(ConfigLoader.class.getResourceAsStream("defaults.yaml"))) {
      return ((ObjectNode) YAML.parse(text.readAllBytes()))
          .put("slots", Runtime.getRuntime().availableProcessors())
          .put("memory", memory * 3 / 4 / MEBIBYTE + "MiB");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static JsonNode read(Path file) {
    JsonNode settings;
    try {
      if (Files.size(file) > MAX_FILE_BYTES) {
        throw new IllegalArgumentException(
            "larger than the limit of " + new ByteSize(MAX_FILE_BYTES));
      }
      settings = YAML.parse(Files.readAllBytes(file));
    } catch (IOException e) {
      throw new IllegalArgumentException(
          e instanceof NoSuchFileException ? "no such file" : "cannot be read: " + e, e);
    }
    if (settings instanceof ObjectNode object) {
      for (String key : PATH_KEYS) {
        if (object.path(key).isValueNode() && !object.path(key).isNull()) {
          object.put(
              key, file.toAbsolutePath().resolveSibling(object.path(key).asText()).toString());
        }
      }
    } else if (!settings.asText("").isEmpty() || settings.isArray()) {
      throw new IllegalArgumentException("expected settings as 'key: value', one to a line");
    }
    return settings;
  }

  private static void overlay(ObjectNode below, JsonNode above) {
    for (Map.Entry<String, JsonNode> setting : above.properties()) {
      if (setting.getValue().isObject()
          && below.get(setting.getKey()) instanceof ObjectNode section) {
        overlay(section, setting.getValue());
      } else if (!setting.getValue().isNull()) {
        below.set(setting.getKey(), setting.getValue());
      }
    }
  }
}
