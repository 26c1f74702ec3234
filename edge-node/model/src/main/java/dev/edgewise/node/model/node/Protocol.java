package dev.edgewise.node.model.node;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.format.FileNames;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a node's release can say and understand. Each session begins with it.
 *
 * @param version rises when a release adds a message or a component, or changes what one means
 * @param oldestVersion the oldest with which it still works
 * @param capabilities the job fields that it knows, such as {@code weight} and {@code inputs.url},
 *     {@code directories} and {@code cloud-gangs}
 */
public record Protocol(int version, int oldestVersion, Set<String> capabilities) {
  /** It takes directories and patterns, and the many files that come with them. */
  private static final String DIRECTORIES = "directories";

  /** As a cloud machine, it takes the workers of gangs. */
  static final String CLOUD_GANGS = "cloud-gangs";

  private static final Set<String> OWN_CAPABILITIES =
      Stream.concat(
              Stream.of(DIRECTORIES, CLOUD_GANGS),
              fieldsOf(Wire.mapper().constructType(JobSpec.class)))
          .collect(Collectors.toUnmodifiableSet());

  /** The first release spoke JSON and sent no version. It counts as 1. */
  public static final Protocol CURRENT = new Protocol(5, 2, OWN_CAPABILITIES);

  public Protocol {
    // Shared, so that comparing with a node of the same release costs nothing for each job.
    capabilities =
        capabilities.equals(OWN_CAPABILITIES) ? OWN_CAPABILITIES : Set.copyOf(capabilities);
  }

  /** Says why a node of this protocol cannot work with one of the other, if so. */
  public Optional<String> objection(Protocol other) {
    if (version < other.oldestVersion) {
      return Optional.of("needs an upgrade");
    }
    return other.version < oldestVersion
        ? Optional.of("needs this node to be upgraded")
        : Optional.empty();
  }

  /** Says which of a job's fields a node of this protocol would not understand, if any. */
  public Optional<String> objection(JobSpec job) {
    if (capabilities.equals(OWN_CAPABILITIES)) {
      return Optional.empty();
    }
    if (!capabilities.contains(DIRECTORIES) && mayHaveDirectories(job)) {
      return Optional.of("needs an upgrade to take directories of files");
    }
    JsonNode given = Wire.tree(job);
    return OWN_CAPABILITIES.stream()
        .filter(field -> !capabilities.contains(field) && isSet(given, field))
        .sorted()
        .findFirst()
        .map(field -> "needs an upgrade to understand the job's field '" + field + "'");
  }

  // Only running a job shows whether one of its outputs is a directory.
  private static boolean mayHaveDirectories(JobSpec job) {
    return !job.outputs().isEmpty()
        || job.inputs().size() > FileNames.MAX_DECLARED
        || job.inputs().stream().anyMatch(input -> input.job() != null);
  }

  private static boolean isSet(JsonNode value, String field) {
    if (value.isArray()) {
      return value.valueStream().anyMatch(item -> isSet(item, field));
    }
    int dot = field.indexOf('.');
    return dot < 0
        ? value.has(field)
        : isSet(value.path(field.substring(0, dot)), field.substring(dot + 1));
  }

  private static Stream<String> fieldsOf(JavaType declared) {
    JavaType type = declared.isCollectionLikeType() ? declared.getContentType() : declared;
    if (!type.isRecordType() || type.hasRawClass(ByteSize.class)) {
      return Stream.empty();
    }
    return Wire.mapper().getSerializationConfig().introspect(type).findProperties().stream()
        .flatMap(
            field ->
                Stream.concat(
                    Stream.of(field.getName()),
                    fieldsOf(field.getPrimaryType()).map(inner -> field.getName() + "." + inner)));
  }
}
