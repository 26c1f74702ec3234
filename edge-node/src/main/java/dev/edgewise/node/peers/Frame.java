package dev.edgewise.node.peers;

import dev.edgewise.node.protocol.PeerMessage;
import java.util.List;

/**
 * One datagram of a {@link Session}: an acknowledgement, a sign of life, and any messages.
 *
 * @param store identifies the sender's journal
 * @param firstSequence the number of the first message
 * @param acknowledged how many messages the sender has received in this session
 * @param sentAt on the sender's clock
 * @param echo the latest {@code sentAt} that the sender has seen from the receiver; 0 if none
 * @param echoHeldMicros how long ago it saw that
 */
public record Frame(
    String from,
    String store,
    long fromEpoch,
    long toEpoch,
    long firstSequence,
    long acknowledged,
    long sentAt,
    long echo,
    long echoHeldMicros,
    List<PeerMessage> messages) {}
