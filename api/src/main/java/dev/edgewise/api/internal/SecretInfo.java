package dev.edgewise.api.internal;

import java.time.Instant;
import java.util.List;

/**
 * All that a client may learn of a secret.
 *
 * @param node the one that keeps its value: where it was put, or that node's heir
 */
public record SecretInfo(String tenant, String name, Instant putAt, String node) {
  /** The answer to a put or a removal, with the nodes that have yet to hear of it. */
  public record Changed(String tenant, String name, List<String> unreachable) {}

  /** Secrets by tenant and name, with the nodes that may know of later changes. */
  public record Listing(List<SecretInfo> items, List<String> unreachable) {}
}
