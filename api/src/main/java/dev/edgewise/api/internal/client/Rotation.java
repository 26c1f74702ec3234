package dev.edgewise.api.internal.client;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Several nodes, of which a client stays with one until that fails. For any thread. */
public final class Rotation<N> {
  private final List<N> nodes;
  private final AtomicInteger current = new AtomicInteger();

  public Rotation(List<N> nodes) {
    this.nodes = List.copyOf(nodes);
  }

  public boolean hasSeveral() {
    return nodes.size() > 1;
  }

  /** Returns all, from the one in use on. */
  public List<N> inTurn() {
    List<N> order = new ArrayList<>(nodes);
    Collections.rotate(order, -current.get());
    return order;
  }

  public N inUse() {
    return nodes.get(current.get());
  }

  /**
   * Moves on to the next node if this one gave no answer or takes no jobs. One that only reports
   * trouble elsewhere stays in use, since jobs that depend on each other need the same home.
   */
  public void leaveIfUnfit(N node, int status, Throwable failure) {
    if (Unanswered.caused(failure)
        || Failover.isClosed(status, String.valueOf(failure.getMessage()))) {
      int index = nodes.indexOf(node);
      current.compareAndSet(index, (index + 1) % nodes.size());
    }
  }

  /** Picks the failure to report. What a node has said tells more than another's silence. */
  public static <E extends Throwable> E moreInformative(@Nullable E earlier, E later) {
    return earlier != null && Unanswered.caused(later) ? earlier : later;
  }
}
