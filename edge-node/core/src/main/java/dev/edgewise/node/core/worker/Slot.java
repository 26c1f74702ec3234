package dev.edgewise.node.core.worker;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.QueueSummary;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.ServerQueue;
import dev.edgewise.algorithms.ondisc.Standing;
import dev.edgewise.node.core.port.Loop;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One server in OnDisc's sense: makes what really runs follow its {@link ServerQueue}. */
final class Slot {
  /** How long a handler may take to reach a checkpoint before the next job starts beside it. */
  private static final long CHECKPOINT_TIMEOUT_MICROS = 1_000_000;

  private static final int OVERRUNS_THAT_DISCREDIT_A_FORECAST = 3;

  private final int index;
  private final Loop loop;
  private final Admission admission;
  private final Fairness fairness;
  private final ServerQueue<Attempt> queue;
  private final Set<Attempt> members = new LinkedHashSet<>();
  private @Nullable Attempt holder;
  private @Nullable Attempt claimant;
  private boolean suspended;
  private long suspendedAt;
  private long yieldBy;
  private long wakeAt = Long.MAX_VALUE;
  private Loop.@Nullable Alarm alarm;

  Slot(int index, Loop loop, Admission admission, Policy policy, Fairness fairness) {
    this.index = index;
    this.loop = loop;
    this.admission = admission;
    this.queue = policy.newQueue(fairness);
    this.fairness = fairness;
  }

  int index() {
    return index;
  }

  Quote quote(Demand demand) {
    catchUp();
    return queue.quote(demand);
  }

  QueueSummary summary() {
    catchUp();
    return queue.summary();
  }

  Standing standing(Attempt attempt) {
    catchUp();
    return queue.standing(attempt);
  }

  Set<Attempt> members() {
    return Collections.unmodifiableSet(members);
  }

  /** Promises the slot to a gang's worker, or with null takes it back for its own queue. */
  void claimFor(@Nullable Attempt worker) {
    claimant = worker;
    if (worker == null) {
      resume();
    }
  }

  /** Pauses its queue for the worker that has claimed it. */
  void suspend() {
    suspended = true;
    suspendedAt = loop.nowMicros();
    reschedule();
  }

  void resume() {
    suspended = false;
    reschedule();
  }

  boolean isSuspended() {
    return suspended;
  }

  long gangMicros() {
    return claimant == null ? 0 : claimant.remainingMicros();
  }

  void add(Attempt attempt) {
    catchUp();
    attempt.assign(index);
    members.add(attempt);
    queue.add(attempt, attempt.spec.weight(), attempt.remainingMicros());
    reschedule();
  }

  /** Takes an attempt out if it is here. Call {@link #reschedule} afterwards. */
  void remove(Attempt attempt) {
    if (members.contains(attempt)) {
      catchUp();
      drop(attempt);
    }
  }

  /** Takes note of a waiting attempt's new forecast. Call {@link #reschedule} afterwards. */
  void reprice(Attempt attempt) {
    if (members.contains(attempt)) {
      catchUp();
      queue.revise(attempt, attempt.remainingMicros());
    }
  }

  /** Gives the slot to the attempt that should have it, pausing the one that has. */
  void reschedule() {
    catchUp();
    if (holder != null && holder.phase() == Attempt.Phase.STARTING) {
      return;
    }
    Attempt wanted = suspended ? turnBesideGang() : choose();
    if (holder != null && !holder.equals(wanted)) {
      if (holder.phase() == Attempt.Phase.RUNNING) {
        yieldBy = loop.nowMicros() + CHECKPOINT_TIMEOUT_MICROS;
        holder.pause();
      }
      if (holder.phase() == Attempt.Phase.PAUSING && loop.nowMicros() < yieldBy) {
        wakeBy(yieldBy);
        return;
      }
    }
    holder = wanted;
    if (wanted != null) {
      queue.started(wanted);
      wanted.proceed();
      if (queue.size() > 1 && !suspended) {
        wakeBy(queue.nextChangeAt());
      }
    }
  }

  // The queue assumes that its choice ran all the time, so correct it by what really ran.
  private void catchUp() {
    Attempt charged = queue.current();
    queue.advanceTo(loop.nowMicros());
    if (charged != null) {
      queue.revise(charged, charged.remainingMicros());
    }
    if (holder != null && !holder.equals(charged)) {
      queue.revise(holder, holder.remainingMicros());
    }
  }

  /** The gang may need a lock that a job holds, so the jobs that it paused take turns beside it. */
  private @Nullable Attempt turnBesideGang() {
    List<Attempt> started =
        admission.residents().stream()
            .filter(job -> job.isLaunched() && members.contains(job))
            .toList();
    if (started.isEmpty() || fairness.share() == 0) {
      return null;
    }
    long period = Math.round((double) fairness.quantum() / fairness.share());
    long elapsed = loop.nowMicros() - suspendedAt;
    long untilNextPeriod = period - elapsed % period;
    boolean inTurn = untilNextPeriod <= fairness.quantum();
    wakeBy(loop.nowMicros() + untilNextPeriod - (inTurn ? 0 : fairness.quantum()));
    return inTurn ? started.get((int) (elapsed / period % started.size())) : null;
  }

  private @Nullable Attempt choose() {
    for (Attempt next = queue.current(); next != null; next = queue.current()) {
      if (next.phase() != Attempt.Phase.WAITING) {
        return next;
      }
      long doubted = forecastAfterOverruns(next);
      if (doubted > next.forecastMicros()) {
        next.forecast(doubted);
        queue.revise(next, doubted);
      } else if (admission.admitOrPark(next)) {
        return next;
      } else {
        drop(next);
      }
    }
    return null;
  }

  /**
   * When several like jobs have overrun, the next will too. Without this a batch with a low
   * forecast would start one job after another and finish none.
   */
  private long forecastAfterOverruns(Attempt next) {
    int overruns = 0;
    long longest = 0;
    for (Attempt resident : admission.residents()) {
      if (resident.slot() == index
          && resident.kind.equals(next.kind)
          && Objects.equals(resident.spec.estimate(), next.spec.estimate())
          && resident.hasOverrun()) {
        overruns++;
        longest = Math.max(longest, resident.remainingMicros());
      }
    }
    return overruns >= OVERRUNS_THAT_DISCREDIT_A_FORECAST && longest >= next.forecastMicros()
        ? 2 * longest
        : 0;
  }

  private void drop(Attempt attempt) {
    members.remove(attempt);
    queue.remove(attempt);
    if (attempt.equals(holder)) {
      holder = null;
    }
  }

  private void wakeBy(long micros) {
    if (micros < wakeAt) {
      if (alarm != null) {
        alarm.cancel();
      }
      wakeAt = micros;
      alarm =
          loop.after(
              Math.max(0, micros - loop.nowMicros()),
              () -> {
                wakeAt = Long.MAX_VALUE;
                reschedule();
              });
    }
  }
}
