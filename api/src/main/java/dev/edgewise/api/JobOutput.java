package dev.edgewise.api;

import org.jspecify.annotations.Nullable;

/**
 * A file that a job made, and that its home keeps.
 *
 * @param size in bytes
 * @param mode its permissions in octal, such as {@code 755}; null for the usual {@code 644}
 */
public record JobOutput(String name, String sha256, long size, @Nullable String mode) {
  /** An output with the usual permissions. */
  public JobOutput(String name, String sha256, long size) {
    this(name, sha256, size, null);
  }
}
