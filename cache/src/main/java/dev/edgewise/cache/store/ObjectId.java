package dev.edgewise.cache.store;

/** An uploaded object or a job's output. Each tenant has its own. */
public record ObjectId(String tenant, String sha256) {
  public ObjectId {
    if (!tenant.matches("\\w[\\w.-]*") || !sha256.matches("[0-9a-f]{64}")) {
      throw new IllegalArgumentException("not an object: " + tenant + "/" + sha256);
    }
  }
}
