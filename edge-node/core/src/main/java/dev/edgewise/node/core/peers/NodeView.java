package dev.edgewise.node.core.peers;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.core.learning.RunTimeBasis;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.List;
import java.util.Optional;

/** A node as a home sees it when pricing a job: its own worker exactly, a peer by estimate. */
public interface NodeView {
  NodeProfile profile();

  /** Says why it takes no job at the moment, if so. */
  Optional<String> unavailable();

  /** Returns the delay in each direction, as quotes count it. */
  long delayMicros();

  /** Returns how old the knowledge behind its quotes is. */
  long ageMicros();

  /** Returns for how long its queues may have changed unseen. */
  default long unseenMicros() {
    return ageMicros();
  }

  /** Returns the forecast of microseconds there and back; empty for the home itself. */
  Optional<Outlook> roundTrip();

  /** Returns the microseconds that it has learned for a {@link RunTimeBasis} key. */
  Optional<Outlook> learned(String key);

  NodeLoad.MemoryUse memory();

  /** Returns the work, for each slot, that waits for inputs and is in no quote yet. */
  long awaitingInputsMicros();

  /** Returns how long a gang should keep the slot; zero if none has claimed it. */
  long gangMicros(int slot);

  /** Returns a coordinator's offers of cloud machines. */
  List<CloudOffer> cloudOffers();

  Quote quote(int slot, Demand demand);
}
