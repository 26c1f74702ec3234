package dev.edgewise.api.internal.format;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A reference to an OCI image, made whole by Docker's rules. So no engine guesses a registry, or
 * takes a name for a flag or a file.
 *
 * @param version {@code :TAG} or {@code @sha256:HEX}
 */
public record ImageName(String registry, String repository, String version) {
  /** Where Podman files the images that were built or imported on the machine. */
  public static final String LOCAL = "localhost";

  private static final int MAX_LENGTH = 512;
  private static final String HUB = "docker.io";
  private static final String WORD = "[a-z0-9]++(?:(?:\\.|__?|-++)[a-z0-9]++)*+";
  private static final Pattern REGISTRY =
      Pattern.compile("(?:[a-z0-9][a-z0-9.-]*+|\\[[0-9a-f:]++])(?::\\d{1,5})?");
  private static final Pattern REST =
      Pattern.compile(
          "(" + WORD + "(?:/" + WORD + ")*+)(:\\w[\\w.-]{0,127})?(@sha256:[0-9a-f]{64})?");

  public static ImageName parse(String reference) {
    if (reference.length() > MAX_LENGTH) {
      throw new IllegalArgumentException("image must be at most " + MAX_LENGTH + " characters");
    }
    int slash = reference.indexOf('/');
    String first = slash < 0 ? "" : reference.substring(0, slash).toLowerCase(Locale.ROOT);
    boolean hasRegistry = first.contains(".") || first.contains(":") || first.equals(LOCAL);
    Matcher rest = REST.matcher(hasRegistry ? reference.substring(slash + 1) : reference);
    if (!rest.matches() || (hasRegistry && !REGISTRY.matcher(first).matches())) {
      throw new IllegalArgumentException(
          "image must be [REGISTRY/]name[:TAG|@sha256:HEX] with the name in lower case, not '%s'"
              .formatted(reference));
    }
    String registry = hasRegistry ? canonicalRegistry(first) : HUB;
    String repository = rest.group(1);
    return new ImageName(
        registry,
        registry.equals(HUB) && !repository.contains("/") ? "library/" + repository : repository,
        requireNonNullElse(rest.group(3), requireNonNullElse(rest.group(2), ":latest")));
  }

  /** Reads a registry as an operator types it, with or without a path beneath it. */
  public static String prefix(String typed) {
    String[] parts =
        typed.strip().replaceFirst("(?i)^https?://", "").replaceFirst("/+$", "").split("/", 2);
    String host = parts[0].toLowerCase(Locale.ROOT);
    if (!REGISTRY.matcher(host).matches()
        || !(host.contains(".") || host.contains(":"))
        || (parts.length > 1 && !parts[1].matches(WORD + "(?:/" + WORD + ")*+"))) {
      throw new IllegalArgumentException(
          "'%s' is not a registry, such as docker.io, localhost:5000 or example.org/team"
              .formatted(typed));
    }
    return canonicalRegistry(host) + "/" + (parts.length > 1 ? parts[1] + "/" : "");
  }

  /** Takes what {@link #prefix} returns. */
  public boolean isUnder(String prefix) {
    return (registry + "/" + repository + "/").startsWith(prefix);
  }

  /**
   * Returns the names under which a machine may hold it. A name with no registry also finds what
   * Podman built or imported under that name.
   */
  public List<ImageName> localNames() {
    return registry.equals(HUB)
        ? List.of(this, new ImageName(LOCAL, repository.replaceFirst("^library/", ""), version))
        : List.of(this);
  }

  private static String canonicalRegistry(String registry) {
    return registry.equals("index.docker.io") ? HUB : registry;
  }

  @Override
  public String toString() {
    return registry + "/" + repository + version;
  }
}
