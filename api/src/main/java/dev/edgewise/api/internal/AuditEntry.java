package dev.edgewise.api.internal;

import java.time.Instant;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * Who did what, and when; openapi.yaml describes it.
 *
 * @param id unique, and rising at one node
 * @param node the one that took the request, by whose clock it is timed
 * @param action the label of an {@link AuditAction}, perhaps of a later release
 */
public record AuditEntry(
    String id,
    Instant at,
    String node,
    Actor by,
    String action,
    @Nullable String tenant,
    String target,
    @Nullable String detail) {
  public static final Comparator<AuditEntry> NEWEST_FIRST =
      Comparator.comparing(AuditEntry::at).thenComparing(AuditEntry::id).reversed();

  /**
   * A request's token, and the way that it came.
   *
   * @param token an issued token's id, {@link #NODE_TOKEN} or {@link #NO_TOKEN}
   * @param via {@code http}, {@code bridge}, {@code bus} or {@code process}; {@code schedule} for a
   *     job of a schedule that this token added
   * @param address the client's, which the bus does not tell
   */
  public record Actor(
      String token,
      @Nullable String note,
      Admin.Role role,
      String tenant,
      String via,
      @Nullable String address) {
    /** Stands for the node's own admin token, whose digest would let a weak one be guessed. */
    public static final String NODE_TOKEN = "node";

    /** Stands for a sender inside the node's process, which needs no token. */
    public static final String NO_TOKEN = "none";
  }
}
