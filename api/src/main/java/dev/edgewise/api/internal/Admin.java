package dev.edgewise.api.internal;

import com.fasterxml.jackson.annotation.JsonValue;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The bodies of the routes that administer tokens, fleets and drains; openapi.yaml describes them.
 */
public final class Admin {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,62}");
  private static final int MAX_NOTE_LENGTH = 200;
  public static final Duration LONGEST_INVITATION = Duration.ofDays(30);

  private Admin() {}

  /** Checks the name of a node, site or tenant, which also serves as a file name. */
  public static void checkName(String field, @Nullable String value) {
    if (value != null && !NAME.matcher(value).matches()) {
      throw new IllegalArgumentException(
          "%s must be 1 to 63 letters, digits or . _ -, not '%s'".formatted(field, value));
    }
  }

  /** What a token may do. Each role includes those before it. */
  public enum Role {
    READ,
    SUBMIT,
    ADMIN;

    @JsonValue
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public record TokenRequest(Role role, @Nullable String tenant, @Nullable String note) {
    public TokenRequest {
      if (role == null) {
        throw new IllegalArgumentException("a token needs a role: read, submit or admin");
      }
      checkName("tenant", tenant);
      if (note != null && note.length() > MAX_NOTE_LENGTH) {
        throw new IllegalArgumentException(
            "note must be at most " + MAX_NOTE_LENGTH + " characters");
      }
    }
  }

  public record TokenInfo(
      String id, Role role, String tenant, @Nullable String note, Instant createdAt) {}

  public record TokenList(List<TokenInfo> items) {}

  public record NewToken(String token, TokenInfo info) {}

  /** A null for {@code standby} is left out, so that earlier releases take the request. */
  public record InvitationRequest(
      @Nullable String site, @Nullable Duration validFor, @Nullable Boolean standby) {
    public InvitationRequest {
      checkName("site", site);
      if (validFor != null && (validFor.isZero() || validFor.compareTo(LONGEST_INVITATION) > 0)) {
        throw new IllegalArgumentException("validFor must be above zero and at most 30d");
      }
    }
  }

  public record NewInvitation(String invitation, Instant expiresAt) {}

  public record Listed(
      String name,
      String site,
      @Nullable String address,
      Instant certificateExpiresAt,
      @Nullable Boolean standby) {}

  public record Directory(String coordinator, List<Listed> nodes) {}

  /**
   * What came of an operator's word that a node is dead.
   *
   * @param successor null if no copy of its jobs was found
   * @param resumed the homes that were waiting for it as their standby
   * @param unreachable the other nodes that did not answer
   */
  public record TakeoverReport(
      String node,
      @Nullable String successor,
      List<String> resumed,
      List<String> unreachable,
      List<String> risks) {}

  /** How far a drain for a restart is. */
  public record RestartStatus(String node, boolean done, int attempts, @Nullable String obstacle) {}

  public record DrainStatus(
      String node,
      boolean done,
      int unfinishedJobs,
      int attempts,
      long handedOver,
      String heir,
      @Nullable String obstacle) {}
}
