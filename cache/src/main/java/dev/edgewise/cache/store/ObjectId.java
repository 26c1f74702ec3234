package dev.edgewise.cache.store;

import java.nio.file.Path;
import java.util.Optional;

/** An uploaded object or a job's output. Each tenant has its own. */
public record ObjectId(String tenant, String sha256) {
  private static final String TENANT = "\\w[\\w.-]*";
  private static final String SHA256 = "[0-9a-f]{64}";

  public ObjectId {
    if (!tenant.matches(TENANT) || !sha256.matches(SHA256)) {
      throw new IllegalArgumentException("not an object: " + tenant + "/" + sha256);
    }
  }

  /** Takes a path from the store's directory. */
  static Optional<ObjectId> ofFile(Path name) {
    return name.toString().matches(TENANT + "/" + SHA256)
        ? Optional.of(new ObjectId(name.getName(0).toString(), name.getName(1).toString()))
        : Optional.empty();
  }
}
