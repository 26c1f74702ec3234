package dev.edgewise.node.transport.link;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.node.transport.fleet.FleetKey;
import dev.edgewise.node.transport.fleet.Membership;
import dev.edgewise.node.transport.fleet.Roster;
import dev.edgewise.node.transport.tunnel.Segment;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What travels on a link. Each is its tag and an array of its components, so add only at the end.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
@SuppressWarnings("ArrayRecordComponent") // Passed on once, never compared or changed.
public sealed interface LinkMessage {
  /**
   * Sent on connecting and each second after.
   *
   * @param neighbours null if unchanged
   * @param dial whether the sender can dial the receiver, once it knows
   * @param rosterSigner with the version, the stamp of its roster; absent before protocol 5
   */
  @JsonTypeName("Heartbeat")
  record Heartbeat(
      long rosterVersion,
      @Nullable Neighbours neighbours,
      @Nullable DialReport dial,
      @Nullable String rosterSigner)
      implements LinkMessage {}

  /** The sender's other links: those that it can relay to, and those to the first release. */
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  record Neighbours(Set<String> reachable, Set<String> outdated) {
    static final Neighbours NONE = new Neighbours(Set.of(), Set.of());
  }

  /** The error is null if the address answered. */
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  record DialReport(String address, @Nullable String error) {}

  /** For an end whose heartbeat showed an older one. */
  @JsonTypeName("NewRoster")
  record NewRoster(Roster.Signed roster) implements LinkMessage {}

  /** An encoded envelope, from one end of the link to the other. */
  @JsonTypeName("Direct")
  record Direct(byte[] envelope) implements LinkMessage {}

  /** Part of a tunnel between two nodes that have no link, on its way to a relay or from it. */
  @JsonTypeName("Relayed")
  record Relayed(String from, String to, boolean urgent, Segment segment) implements LinkMessage {}

  /** Part of a frame that goes by the {@link BulkQueue}. */
  @JsonTypeName("Chunk")
  record Chunk(boolean last, byte[] bytes) implements LinkMessage {}

  /** Acknowledges that many more bytes of chunks. */
  @JsonTypeName("Ack")
  record Ack(int bytes) implements LinkMessage {}

  /** To the coordinator, while the roster has another address for the sender. */
  @JsonTypeName("Announce")
  record Announce(Roster.Contact contact) implements LinkMessage {}

  /** To the coordinator; the only message that needs no certificate. */
  @JsonTypeName("Enrol")
  record Enrol(
      String secret,
      String name,
      String site,
      String publicKey,
      Roster.Contact contact,
      boolean standby)
      implements LinkMessage {}

  /** Only a standby gets the key. */
  @JsonTypeName("Enrolled")
  record Enrolled(Membership membership, @Nullable FleetKey key) implements LinkMessage {}

  /** The last message on a link. */
  @JsonTypeName("Refused")
  record Refused(String reason) implements LinkMessage {}
}
