package dev.edgewise.node.protocol;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Takes the offers that answer a {@link Tender}. To their homes it is a worker. On the node's loop.
 */
public interface Broker {
  List<Tender> tenders();

  /** Offers are repeated in each new session. */
  void consider(PeerMessage.Offer offer);

  /** Any run that it does not hold is passed over. */
  void forget(RunId run);

  /** Returns the runs that it holds. */
  Stream<RunId> runs();

  void sessionStarted(String home);

  /** Says what a run is doing, to follow "it is"; empty if it does not hold that run. */
  Optional<String> describe(RunId run);
}
