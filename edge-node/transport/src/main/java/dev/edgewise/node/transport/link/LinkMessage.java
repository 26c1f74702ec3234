package dev.edgewise.node.transport.link;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.edgewise.node.transport.fleet.Membership;
import dev.edgewise.node.transport.fleet.Roster;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What travels on a link: a JSON header, and for a parcel the sealed bytes after it. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "is")
@JsonSubTypes({
  @JsonSubTypes.Type(LinkMessage.Pulse.class),
  @JsonSubTypes.Type(LinkMessage.NewRoster.class),
  @JsonSubTypes.Type(LinkMessage.Parcel.class),
  @JsonSubTypes.Type(LinkMessage.Piece.class),
  @JsonSubTypes.Type(LinkMessage.Taken.class),
  @JsonSubTypes.Type(LinkMessage.Announce.class),
  @JsonSubTypes.Type(LinkMessage.Enrol.class),
  @JsonSubTypes.Type(LinkMessage.Welcome.class),
  @JsonSubTypes.Type(LinkMessage.Refused.class)
})
public sealed interface LinkMessage {
  /**
   * Sent on connecting and each second after.
   *
   * @param reach the nodes that the sender can relay to; null if unchanged
   * @param dial how the sender fares in dialling the receiver, once it knows
   */
  record Pulse(long rosterVersion, @Nullable List<String> reach, @Nullable DialReport dial)
      implements LinkMessage {}

  /** The error is null if the address answered. */
  record DialReport(String address, @Nullable String error) {}

  /** For an end whose pulse showed an older one. */
  record NewRoster(Roster.Signed roster) implements LinkMessage {}

  /** An envelope, which a relay can route but not read, change or forge. */
  record Parcel(String from, String to, boolean urgent) implements LinkMessage {}

  /** Part of a frame that goes by the {@link BulkQueue}. */
  record Piece(boolean last) implements LinkMessage {}

  /** Confirms that many more bytes of pieces. */
  record Taken(int bytes) implements LinkMessage {}

  /** To the coordinator, while the roster has another address for the sender. */
  record Announce(Roster.Contact contact) implements LinkMessage {}

  /** To the coordinator; the only message that needs no certificate. */
  record Enrol(String secret, String name, String site, String publicKey, Roster.Contact contact)
      implements LinkMessage {}

  record Welcome(Membership enrolled) implements LinkMessage {}

  /** The last message before the sender hangs up. */
  record Refused(String reason) implements LinkMessage {}
}
