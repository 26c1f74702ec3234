package dev.edgewise.node.core.port;

import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.RunId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Takes the jobs whose homes chose a {@link CloudOffer}. To those homes it is a worker. On the
 * node's loop.
 */
public interface CloudBroker {
  List<CloudOffer> cloudOffers();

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
