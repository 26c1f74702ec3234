package dev.edgewise.cache.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The instances of functions on one node, within a limit of memory. An instance serves one call at
 * a time. It is for one thread, and the times that it is given must not fall.
 *
 * @param <F> names a function
 */
public final class WarmPool<F> {
  /*
   * GREEDY_DUAL is the rule of Fuerst and Sharma's FaasCache (ASPLOS 2021). An instance's priority is
   * clock + calls * start-up time / memory. The calls are its function's since that last had no
   * instance, and the clock is the highest priority that has been evicted, so what is not used ages.
   */

  /** Chooses the idle instance that goes first. */
  public enum Rule {
    GREEDY_DUAL,
    LRU,
    /** LRU, and an instance also goes once it has been idle for a fixed time. */
    KEEP_ALIVE;

    public String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** What an instance of a function holds, and how long it takes to start. */
  public record Footprint(long memoryBytes, long startMicros) {
    public Footprint {
      if (memoryBytes < 1 || startMicros < 0) {
        throw new IllegalArgumentException("an instance needs memory, and a start-up time from 0");
      }
    }
  }

  /** One instance, busy or idle. */
  public static final class Instance<F> {
    private final F function;
    private final Footprint footprint;
    private double priority;
    private long releases; // The pool's count when this was last released.
    private long idleSinceMicros;

    private Instance(F function, Footprint footprint) {
      this.function = function;
      this.footprint = footprint;
    }

    public F function() {
      return function;
    }
  }

  /** How a call is to be served. */
  public sealed interface Decision<F> {}

  /** By an instance that was idle. */
  public record Warm<F>(Instance<F> instance) implements Decision<F> {}

  /** By a new instance, once those that make room for it have been stopped. */
  public record Cold<F>(Instance<F> instance, List<Instance<F>> evicted) implements Decision<F> {}

  /** Not now: the busy instances leave no room. */
  public record Full<F>() implements Decision<F> {}

  private static final class Deployed<F> {
    final Deque<Instance<F>> idle = new ArrayDeque<>();
    int instances;
    long calls;
  }

  private final Rule rule;
  private final long memoryBytes;
  private final long keepAliveMicros;
  private final Map<F, Deployed<F>> byFunction = new HashMap<>();
  private final NavigableSet<Instance<F>> idle =
      new TreeSet<>(
          Comparator.<Instance<F>>comparingDouble(instance -> instance.priority)
              .thenComparingLong(instance -> instance.releases));
  private long heldBytes;
  private long busyBytes;
  private long releases;
  private double clock;

  /** Only {@link Rule#KEEP_ALIVE} uses the time. */
  public WarmPool(Rule rule, long memoryBytes, long keepAliveMicros) {
    this.rule = rule;
    this.memoryBytes = memoryBytes;
    this.keepAliveMicros = keepAliveMicros;
  }

  public long heldBytes() {
    return heldBytes;
  }

  /** Takes an instance for a call. It is busy until it is released. */
  public Decision<F> acquire(F function, Footprint footprint) {
    Deployed<F> deployed = byFunction.get(function);
    // The one that was used last, so that those of a past burst can age.
    Instance<F> warm = deployed == null ? null : deployed.idle.pollLast();
    if (warm != null) {
      idle.remove(warm);
      return new Warm<>(occupy(warm));
    }
    if (footprint.memoryBytes() > memoryBytes - busyBytes) {
      return new Full<>();
    }
    List<Instance<F>> evicted = new ArrayList<>();
    while (footprint.memoryBytes() > memoryBytes - heldBytes) {
      evicted.add(evictFirst());
    }
    byFunction.computeIfAbsent(function, unused -> new Deployed<>()).instances++;
    heldBytes += footprint.memoryBytes();
    return new Cold<>(occupy(new Instance<>(function, footprint)), evicted);
  }

  public void release(Instance<F> instance, long nowMicros) {
    Deployed<F> deployed = deployed(instance);
    Footprint footprint = instance.footprint;
    instance.priority =
        rule == Rule.GREEDY_DUAL
            ? clock
                + (double) deployed.calls
                    * (double) footprint.startMicros()
                    / (double) footprint.memoryBytes()
            : 0;
    instance.releases = ++releases;
    instance.idleSinceMicros = nowMicros;
    busyBytes -= footprint.memoryBytes();
    deployed.idle.addLast(instance);
    idle.add(instance);
  }

  /** Removes and returns the instances that have been idle for too long. */
  public List<Instance<F>> expire(long nowMicros) {
    List<Instance<F>> expired = new ArrayList<>();
    while (rule == Rule.KEEP_ALIVE
        && !idle.isEmpty()
        && nowMicros - idle.first().idleSinceMicros > keepAliveMicros) {
      expired.add(evictFirst());
    }
    return expired;
  }

  private Instance<F> occupy(Instance<F> instance) {
    deployed(instance).calls++;
    busyBytes += instance.footprint.memoryBytes();
    return instance;
  }

  private Instance<F> evictFirst() {
    Instance<F> victim = requireNonNull(idle.pollFirst());
    Deployed<F> deployed = deployed(victim);
    deployed.idle.remove(victim);
    if (--deployed.instances == 0) {
      byFunction.remove(victim.function);
    }
    heldBytes -= victim.footprint.memoryBytes();
    clock = Math.max(clock, victim.priority);
    return victim;
  }

  private Deployed<F> deployed(Instance<F> instance) {
    return requireNonNull(byFunction.get(instance.function));
  }
}
