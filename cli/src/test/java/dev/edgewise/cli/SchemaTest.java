package dev.edgewise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.content.ContentQuery;
import dev.edgewise.node.core.learning.LearnedModel;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.peer.Query;
import dev.edgewise.node.server.colocation.Colocation;
import dev.edgewise.node.uplink.PermitEntry;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Holds all that nodes say and journal to {@code edge-node/schema.txt}, so that no change is by
 * accident.
 */
class SchemaTest {
  private static final Path FILE = Path.of("../edge-node/schema.txt");
  private static final Path FOUND = Path.of("target/schema.txt");
  private static final Set<Class<?>> EMBEDDED_JSON =
      Set.of(JobSpec.class, Job.class, JsonNode.class);
  private static final List<Class<?>> BOARD_ENTRIES =
      List.of(
          BoardEntry.class,
          ContentQuery.Holdings.class,
          Colocation.Shared.class,
          PermitEntry.class);
  private static final List<Class<?>> CLASSES =
      new ClassFileImporter()
              .withImportOption(location -> !location.contains("/test-classes/"))
              .importPackages("dev.edgewise.node", "dev.edgewise.coordinator")
              .stream()
              .<Class<?>>map(JavaClass::reflect)
              .toList();

  private final Map<String, String> lines = new TreeMap<>();

  @Test
  void theCodeWritesWhatTheSchemaSays() throws IOException, IllegalAccessException {
    BOARD_ENTRIES.forEach(type -> nameOf(typeOf(type)));
    for (Class<?> type : CLASSES) {
      describeRoots(type);
    }
    List<String> stored =
        Files.readAllLines(FILE).stream()
            .filter(line -> !line.isBlank() && !line.startsWith("#"))
            .toList();

    List<String> found =
        lines.entrySet().stream().map(line -> line.getKey() + ": " + line.getValue()).toList();
    Files.write(FOUND, found);

    assertThat(found)
        .as("the lines of %s, as against %s; its header says which changes are safe", FILE, FOUND)
        .containsExactlyInAnyOrderElementsOf(stored);
  }

  @Test
  void everyQueryHasATagOfItsOwn() {
    assertThat(
            CLASSES.stream()
                .filter(type -> type.isRecord() && Query.class.isAssignableFrom(type))
                .map(Codec::tagOf))
        .hasSizeGreaterThan(20)
        .doesNotHaveDuplicates();
  }

  private void describeRoots(Class<?> type) throws IllegalAccessException {
    if (type.isAnnotationPresent(JsonTypeName.class)) {
      nameOf(typeOf(type));
    }
    if (!type.isInterface() && LearnedModel.class.isAssignableFrom(type)) {
      Stream.of(type.getMethods())
          .filter(method -> method.getName().equals("state") && method.getReturnType().isRecord())
          .forEach(method -> nameOf(typeOf(method.getReturnType())));
    }
    for (Field field : type.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers())
          && field.getType() == Topic.class
          && field.trySetAccessible()) {
        Topic<?> topic = (Topic<?>) field.get(null);
        lines.put("note " + topic.name(), nameOf(typeOf(topic.type())));
      }
    }
  }

  /** Returns how a field of this type is written, and adds a line for each type within it. */
  private String nameOf(JavaType type) {
    Class<?> raw = type.getRawClass();
    if (EMBEDDED_JSON.contains(raw)) {
      return "json " + raw.getSimpleName();
    }
    if (type.isMapLikeType()) {
      return "map " + nameOf(type.getContentType());
    }
    if (type.isContainerType()) {
      return raw == byte[].class ? "bytes" : "list " + nameOf(type.getContentType());
    }
    if (!raw.getName().startsWith("dev.edgewise.") || raw == ByteSize.class) {
      return raw.getSimpleName();
    }
    // The libraries have types of the same name, so theirs keep their package's last word.
    String prefix =
        raw.getName().matches("dev.edgewise.(node|coordinator|api).*")
            ? raw.getPackageName()
            : raw.getPackageName().replaceFirst("\\.\\w+$", "");
    String name = raw.getCanonicalName().substring(prefix.length() + 1);
    if (lines.putIfAbsent(name, "") == null) {
      lines.put(name, describe(raw));
    }
    return name;
  }

  private String describe(Class<?> type) {
    if (type.isEnum()) {
      return "one of " + Wire.tree(type.getEnumConstants());
    }
    if (type.isSealed()) {
      return "any of "
          + Stream.of(type.getPermittedSubclasses())
              .map(each -> nameOf(typeOf(each)))
              .sorted()
              .collect(Collectors.joining(", "));
    }
    String fields =
        Stream.of(type.getRecordComponents()).map(this::describe).collect(Collectors.joining(", "));
    return (type.isAnnotationPresent(JsonTypeName.class) ? '"' + Codec.tagOf(type) + "\" " : "")
        + (Codec.isPositional(type) ? "[" + fields + "]" : "{" + fields + "}")
        + (Query.class.isAssignableFrom(type)
            ? " -> " + nameOf(typeOf(type).findTypeParameters(Query.class)[0])
            : "");
  }

  private String describe(RecordComponent field) {
    JsonProperty pinned = field.getAccessor().getAnnotation(JsonProperty.class);
    return (pinned == null ? field.getName() : pinned.value())
        + " "
        + nameOf(typeOf(field.getGenericType()));
  }

  private static JavaType typeOf(java.lang.reflect.Type type) {
    return Wire.mapper().constructType(type);
  }
}
