package dev.edgewise.algorithms.ondisc.internal;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** A job in a {@link NodeQueue}. */
final class QueuedJob<J> {
  static final Comparator<QueuedJob<?>> BEST_FIRST =
      Comparator.<QueuedJob<?>>comparingDouble(job -> job.rank)
          .thenComparingLong(job -> job.arrival);

  final J handle;
  final Request request;
  final long arrival;
  final long since;

  /** Its class without the keys that were unknown when it last joined the waiting jobs. */
  SizeClass filedUnder;

  /** Null unless the node pairs its jobs. */
  Pairing.@Nullable Kind kind;

  /** Expected core time per completion, over its weight, when it was last looked at. */
  double rank;

  /** How long it will have run when its rank may rise. */
  long reviewAfter;

  /** The age, in draws, that the size model has been told of. */
  double reported;

  /** Whether it has left the waiting jobs. */
  boolean admitted;

  /** Whether the latest plan has it running. */
  boolean running;

  QueuedJob(J handle, Request request, long arrival, long since) {
    this.handle = handle;
    this.request = request;
    this.arrival = arrival;
    this.since = since;
    this.filedUnder = request.sizeClass();
  }

  Needs needs() {
    return request.needs();
  }

  /** Returns what must be free for it to run. */
  Resources claim() {
    return admitted ? new Resources(needs().cpus(), 0, 0, 0) : needs().toStart();
  }
}
