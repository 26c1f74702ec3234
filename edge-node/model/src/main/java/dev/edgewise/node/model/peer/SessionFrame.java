package dev.edgewise.node.model.peer;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.node.model.node.Protocol;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One datagram of a session: an acknowledgement, a sign of life, and any messages.
 *
 * @param firstSequence the number of the first message
 * @param acknowledged how many messages the sender has received in this session
 * @param sentAt on the sender's clock
 * @param echo the latest {@code sentAt} that the sender has seen from the receiver; 0 if none
 * @param echoHeldMicros how long ago it saw that
 * @param hello sent until the session is up
 */
@JsonTypeName("Frame")
public record SessionFrame(
    List<PeerMessage> messages,
    long fromEpoch,
    long toEpoch,
    long firstSequence,
    long acknowledged,
    long sentAt,
    long echo,
    long echoHeldMicros,
    @Nullable Hello hello)
    implements Envelope {
  /** Who the sender is: its journal's id, and what its release understands. */
  public record Hello(String store, Protocol protocol) {}
}
