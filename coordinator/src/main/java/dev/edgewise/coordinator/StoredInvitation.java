package dev.edgewise.coordinator;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.node.model.node.MachineLease;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An invitation as the coordinator keeps it. A used one is kept until it expires, so that the same
 * key can repeat an enrolment whose answer was lost.
 *
 * @param issuedAt null if the first release made it
 */
record StoredInvitation(
    String digest,
    @Nullable String site,
    @Nullable Instant issuedAt,
    Instant expiresAt,
    @Nullable String usedByKey,
    @Nullable MachineLease lease,
    boolean standby) {
  /**
   * It is also invalid while the clock is earlier than its issue, since its age is then unknown.
   */
  boolean isLiveAt(Instant now) {
    Instant earliest = requireNonNullElse(issuedAt, expiresAt.minus(Admin.LONGEST_INVITATION));
    return now.isBefore(expiresAt) && !now.isBefore(earliest.minus(ClockSteps.TOLERANCE));
  }

  StoredInvitation usedBy(String key) {
    return new StoredInvitation(digest, site, issuedAt, expiresAt, key, lease, standby);
  }

  /** Returns it with as much time left as it had before the clock was stepped. */
  StoredInvitation after(Duration step) {
    return new StoredInvitation(
        digest,
        site,
        issuedAt == null ? null : issuedAt.plus(step),
        expiresAt.plus(step),
        usedByKey,
        lease,
        standby);
  }
}
