package dev.edgewise.learning.uplink.internal;

import dev.edgewise.learning.uplink.Controller;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.learning.uplink.Offer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One pico, as the {@link SharedCell} that decides for it knows it. */
public final class Station {
  final Controller controller;
  final List<ShadowQueues> shadows;

  /** In use while it is the first of its group. */
  final Staking staking;

  Offer offer = new Offer(Grant.IDLE, Grant.IDLE, 0);
  long reports;
  long heardAt;
  boolean isRanked;
  boolean isPooled;

  /** The slot for which it has no grant yet. */
  @Nullable Slot open;

  /** What its pico was before it attached anew, until this one reports. */
  @Nullable Station replaced;

  int position;
  int rankInGroup;

  /**
   * @param id a random number, which names its group to the owner
   * @param shadows queues to play its reports on as well; each pico of a group must have as many
   */
  public Station(long id, Controller controller, List<ShadowQueues> shadows) {
    this.controller = controller;
    this.shadows = shadows;
    staking = new Staking(id);
  }

  /** Makes its first report also end the last slot of another, which was the same pico. */
  public void replace(Station earlier) {
    replaced = earlier.reports == 0 ? earlier.replaced : earlier;
  }
}
