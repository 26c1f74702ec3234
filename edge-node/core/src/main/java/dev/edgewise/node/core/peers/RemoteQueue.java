package dev.edgewise.node.core.peers;

import dev.edgewise.algorithms.ondisc.internal.JobLoad;
import dev.edgewise.algorithms.ondisc.internal.NodeSummary;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A peer's shared queue: its last summary, carried forward, with what this home has sent since. */
final class RemoteQueue {
  private static final int MAX_UNSEEN_DISPATCHES = 1024;

  /** A job sent there. Its serial says whether a summary includes it. */
  record Dispatch(long serial, long at, JobLoad job) {}

  private final Deque<Dispatch> unseen = new ArrayDeque<>();
  private @Nullable NodeSummary summary;
  private long asOf;

  void update(@Nullable NodeSummary latest, long writtenAt, Predicate<Dispatch> settled) {
    summary = latest;
    asOf = writtenAt;
    unseen.removeIf(settled);
    unseen.forEach(this::project);
  }

  void add(Dispatch dispatch) {
    if (unseen.size() == MAX_UNSEEN_DISPATCHES) {
      unseen.remove();
    }
    unseen.add(dispatch);
    project(dispatch);
  }

  Optional<NodeSummary> at(long now) {
    return Optional.ofNullable(summary).map(known -> known.after(now - asOf));
  }

  private void project(Dispatch dispatch) {
    if (summary != null) {
      summary = summary.after(dispatch.at() - asOf).plus(dispatch.job());
      asOf = Math.max(asOf, dispatch.at());
    }
  }
}
