package dev.edgewise.node.core.peers;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.internal.NodeSummary;
import dev.edgewise.api.internal.format.ImageName;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.core.learning.RunTimeBasis;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.node.ImageStock;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.node.Warmth;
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

  /** Returns how long a job that may not be paused should keep the slot; zero if none has it. */
  long pinnedMicros(int slot);

  /** Returns, for each GPU, the work of the jobs that hold or await it. */
  List<Long> gpuMicros();

  /** Returns whether it has as many of the tenant's jobs as it takes of one. */
  boolean isFullFor(String tenant);

  /** Returns the queue that its slots share, under a policy that has one. */
  Optional<NodeSummary> queue();

  /** Returns a coordinator's offers of cloud machines. */
  List<CloudOffer> cloudOffers();

  ImageStock images();

  /** Returns what it has of a function, by its key on the board. */
  Optional<Warmth> warmth(long function);

  /** Returns whether it is known to hold an image, or may pull it. */
  default boolean canGet(ImageName image) {
    return profile().canGet(image, images());
  }

  Quote quote(int slot, Demand demand);
}
