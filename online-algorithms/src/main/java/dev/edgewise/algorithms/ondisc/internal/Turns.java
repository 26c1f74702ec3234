package dev.edgewise.algorithms.ondisc.internal;

import dev.edgewise.algorithms.ondisc.Fairness;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * The fairness share on a node with one queue. While jobs compete, each period ends with a turn for
 * the oldest jobs, one for each core. In its middle is a turn for paused jobs, in rotation, since
 * one of them may hold a lock that a running job needs.
 */
final class Turns<J> {
  private final long quantum;
  private final long period;
  private final Set<QueuedJob<J>> rotation = new LinkedHashSet<>();
  private List<QueuedJob<J>> chosen = List.of();
  private long chosenUntil = Long.MIN_VALUE;
  private boolean contended;
  private long since;

  Turns(Fairness fairness) {
    quantum = fairness.quantum();
    period =
        fairness.share() == 0
            ? 0
            : Math.max(quantum + 1, Math.round((double) quantum / fairness.share()));
  }

  void started(QueuedJob<J> job) {
    if (period > 0) {
      rotation.add(job);
    }
  }

  void remove(QueuedJob<J> job) {
    rotation.remove(job);
  }

  /** Notes whether the latest plan left any job out. */
  void setContended(boolean anyLeftOut, long now) {
    since = contended ? since : now;
    contended = anyLeftOut && period > 0;
  }

  /** Returns the jobs whose turn it is. Some may have left the queue since it began. */
  List<QueuedJob<J>> owed(Collection<QueuedJob<J>> oldestFirst, int cores, long now) {
    if (!contended) {
      return List.of();
    }
    long phase = (now - since) % period;
    if (phase >= period - quantum) {
      return oldestFirst.stream().limit(cores).toList();
    }
    if (phase < pausedFrom() || phase >= pausedUntil()) {
      return List.of();
    }
    if (now >= chosenUntil) {
      chosenUntil = now - phase + pausedUntil();
      Set<QueuedJob<J>> oldest = oldestFirst.stream().limit(cores).collect(Collectors.toSet());
      chosen =
          rotation.stream()
              .filter(job -> !job.running && !oldest.contains(job))
              .limit(cores)
              .toList();
      // Only the first is sure to fit, so it is the one that goes to the back.
      chosen.stream().limit(1).forEach(this::hadTurn);
    }
    return chosen;
  }

  void hadTurn(QueuedJob<J> job) {
    if (rotation.remove(job)) {
      rotation.add(job);
    }
  }

  long nextChangeAt(long now) {
    if (!contended) {
      return Long.MAX_VALUE;
    }
    long phase = (now - since) % period;
    return now
        - phase
        + LongStream.of(pausedFrom(), pausedUntil(), period - quantum)
            .filter(at -> at > phase)
            .min()
            .orElse(period);
  }

  private long pausedFrom() {
    return (period - quantum - pausedLength()) / 2;
  }

  private long pausedUntil() {
    return pausedFrom() + pausedLength();
  }

  /** The same share, of what the oldest jobs leave. */
  private long pausedLength() {
    return Math.round((double) quantum * (double) (period - quantum) / (double) period);
  }
}
