package dev.edgewise.node.core.worker;

import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.internal.Observation;
import dev.edgewise.node.core.learning.JobSizes;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Makes what really runs in a node's slots follow its {@link RunQueue}. */
final class Slots {
  /** How long a handler may take to reach a checkpoint before the next job starts beside it. */
  private static final long CHECKPOINT_TIMEOUT_MICROS = 1_000_000;

  /**
   * From so many jobs on, a plan costs enough for the changes of one turn of the loop to share it.
   */
  private static final int MANY_RESIDENTS = 4;

  private final Loop loop;
  private final Allocator allocator;
  private final RunTimes runTimes;
  private final JobSizes sizes;
  private final Fairness fairness;
  private final FootprintMeter footprints;
  private final Map<Attempt, Long> yieldBy = new HashMap<>();
  private final UnmetNeeds unmet = new UnmetNeeds();
  private Policy policy;
  private RunQueue queue;
  private long wakeAt = Long.MAX_VALUE;
  private boolean planIsDue;
  private Loop.@Nullable Alarm alarm;

  Slots(
      Loop loop,
      NodeProfile node,
      Policy policy,
      Fairness fairness,
      RunTimes runTimes,
      JobSizes sizes) {
    this.loop = loop;
    this.allocator = new Allocator(node, this::workLeft);
    this.runTimes = runTimes;
    this.sizes = sizes;
    this.fairness = fairness;
    this.footprints = new FootprintMeter(loop);
    use(policy);
  }

  /** Changes the policy. The slots must be empty. */
  void use(Policy newPolicy) {
    policy = newPolicy;
    queue =
        newPolicy.sharesSlots()
            ? new SharedRunQueue(loop, allocator, sizes, footprints, fairness)
            : new SlotRunQueues(loop, allocator, runTimes, newPolicy, fairness);
  }

  Policy policy() {
    return policy;
  }

  RunTimes runTimes() {
    return runTimes;
  }

  JobSizes sizes() {
    return sizes;
  }

  FootprintMeter footprints() {
    return footprints;
  }

  Allocator allocator() {
    return allocator;
  }

  RunQueue queue() {
    return queue;
  }

  NodeLoad.MemoryUse memory() {
    return allocator.memory(unmet.forMemoryMicros());
  }

  List<Long> gpuMicros() {
    return allocator.gpuMicros(unmet.forGpusMicros());
  }

  /** Counts a job in the quotes until it is added. */
  void expect(Attempt job) {
    queue.expect(job);
    unmet.add(job);
  }

  void add(Attempt job, IntPredicate preferred) {
    queue.add(job, preferred);
    unmet.add(job);
    rescheduleSoon();
  }

  /**
   * Frees an attempt's slots, but not yet its memory and GPUs. Call {@link #reschedule} afterwards.
   */
  void vacate(Attempt attempt) {
    queue.remove(attempt);
    unmet.remove(attempt);
    allocator.unseat(attempt);
    yieldBy.remove(attempt);
  }

  /** Frees all that an attempt held, and lets others use it. */
  void release(Attempt attempt) {
    vacate(attempt);
    allocator.release(attempt);
    footprints.forget(attempt);
    queue.freed();
    rescheduleSoon();
  }

  /** Learns from an attempt that succeeded and has been vacated. */
  void learnFrom(Attempt ended) {
    runTimes.learn(ended.basis, ended.ranMicros());
    sizes.observe(
        new Observation(
            ended.request.sizeClass(),
            ended.observedAge,
            (double) ended.ranMicros() / ended.request.scale(),
            true));
    queue.learnedFrom(ended);
  }

  /** Says what an attempt that is not running waits for. */
  String whyWaiting(Attempt attempt) {
    return allocator.lack(attempt).orElseGet(() -> queue.whyWaiting(attempt));
  }

  /** Like {@link #reschedule}, but a busy node may leave it to the end of this turn of the loop. */
  void rescheduleSoon() {
    if (!planIsDue && allocator.residents().size() < MANY_RESIDENTS) {
      reschedule();
    } else if (!planIsDue) {
      planIsDue = true;
      loop.later(
          () -> {
            if (planIsDue) {
              reschedule();
            }
          });
    }
  }

  /** Gives the slots to the attempts that should have them, pausing those that have. */
  void reschedule() {
    planIsDue = false;
    Set<Attempt> planned = new LinkedHashSet<>(queue.plan());
    Map<Attempt, List<Integer>> besideGangs = turnsBesideGangs(planned);
    Set<Attempt> seated = allocator.seated();
    for (Attempt holder : seated) {
      if (!planned.contains(holder) && !besideGangs.containsKey(holder)) {
        pause(holder);
      }
    }
    for (Attempt job : planned) {
      // A job on a slot that a gang has taken over goes on in another, as soon as one is free.
      boolean stays = seated.contains(job) && job.slots().stream().allMatch(allocator::isOpen);
      if (stays || allocator.seat(job, queue.boundSlots(job)) || seated.contains(job)) {
        run(job);
      }
    }
    besideGangs.forEach(
        (job, slots) -> {
          if (allocator.seat(job, slots)) {
            run(job);
          }
        });
    wakeBy(queue.nextChangeAt());
  }

  /** A job of unknown size is no nearer its end for having reached its forecast. */
  long workLeft(Attempt job) {
    boolean byForecast =
        !policy.sharesSlots()
            || job.spec.estimate() != null
            || job.run.ofGangWorker()
            || (!job.hasOverrun() && runTimes.isSteady(job.basis));
    return byForecast
        ? job.remainingMicros()
        : sizes.model().expectedLeft(job.request, job.ranMicros());
  }

  private void run(Attempt job) {
    if (job.phase() == Attempt.Phase.WAITING) {
      runTimes
          .workMicros(job.basis)
          .filter(learned -> policy.sharesSlots())
          .ifPresent(job::forecast);
      allocator.admit(job);
      unmet.remove(job);
    }
    yieldBy.remove(job);
    job.proceed();
  }

  /** An attempt keeps its slots while its start is being journalled, and until it has paused. */
  private void pause(Attempt holder) {
    if (holder.phase() == Attempt.Phase.RUNNING) {
      yieldBy.put(holder, loop.nowMicros() + CHECKPOINT_TIMEOUT_MICROS);
      holder.pause();
    }
    long deadline = yieldBy.getOrDefault(holder, 0L);
    if (holder.phase() == Attempt.Phase.PAUSING && loop.nowMicros() < deadline) {
      wakeBy(deadline);
    } else if (holder.phase() != Attempt.Phase.STARTING) {
      yieldBy.remove(holder);
      allocator.unseat(holder);
    }
  }

  /**
   * A gang may need a lock that a job holds, so the jobs that it paused take turns beside it. A
   * wide job uses all its cores meanwhile, so the last of the planned jobs make room for it.
   */
  private Map<Attempt, List<Integer>> turnsBesideGangs(Set<Attempt> planned) {
    if (fairness.share() == 0 || allocator.suspendedAt().isEmpty()) {
      return Map.of();
    }
    List<Attempt> yielding = new ArrayList<>(planned);
    yielding.removeIf(job -> !job.canPause() && job.phase() != Attempt.Phase.WAITING);
    int spare = allocator.slots() - coresOf(planned);
    Map<Attempt, List<Integer>> turns = new LinkedHashMap<>();
    for (Attempt job : dueBesideGangs(planned)) {
      if (job.needs.cpus() <= spare + coresOf(yielding)
          && turns.keySet().stream()
              .allMatch(other -> Collections.disjoint(other.slots(), job.slots()))) {
        turns.put(job, job.slots().stream().filter(allocator.suspendedAt()::containsKey).toList());
        spare -= job.needs.cpus();
        while (spare < 0) {
          Attempt last = yielding.remove(yielding.size() - 1);
          planned.remove(last);
          spare += last.needs.cpus();
        }
      }
    }
    return turns;
  }

  /** Returns the jobs whose slots have a turn now. Another comes first in each period. */
  private List<Attempt> dueBesideGangs(Set<Attempt> planned) {
    long period = Math.round((double) fairness.quantum() / fairness.share());
    Set<Attempt> due = new LinkedHashSet<>();
    long periods = 0;
    for (Map.Entry<Integer, Long> slot : allocator.suspendedAt().entrySet()) {
      List<Attempt> paused =
          allocator.residents().stream()
              .filter(
                  job ->
                      job.canPause()
                          && job.slots().contains(slot.getKey())
                          && !planned.contains(job))
              .toList();
      long elapsed = loop.nowMicros() - slot.getValue();
      long untilNextPeriod = period - elapsed % period;
      boolean inTurn = untilNextPeriod <= fairness.quantum();
      if (!paused.isEmpty()) {
        wakeBy(loop.nowMicros() + untilNextPeriod - (inTurn ? 0 : fairness.quantum()));
      }
      if (inTurn) {
        due.addAll(paused);
        periods = Math.max(periods, elapsed / period);
      }
    }
    List<Attempt> order = new ArrayList<>(due);
    Collections.rotate(order, (int) -(periods % Math.max(1, order.size())));
    return order;
  }

  private static int coresOf(Collection<Attempt> jobs) {
    return jobs.stream().mapToInt(job -> job.needs.cpus()).sum();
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
