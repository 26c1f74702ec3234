package dev.edgewise.loadtests.functions;

import dev.edgewise.api.internal.FunctionSpec;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.cache.internal.EvictionOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * A replay's instances of functions on one node, within a limit of memory. An instance serves one
 * call at a time. It is for one thread, and the times that it is given must not fall.
 *
 * @param <F> names a function
 */
public final class WarmPool<F> {
  /** Chooses the idle instance that goes first. */
  public enum Rule {
    /** What nodes do: GreedyDual, and the usual idle timeout of a function. */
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

  private final Rule rule;
  private final long memoryBytes;
  private final long idleMicros;
  private final EvictionOrder<F, Instance<F>> order = new EvictionOrder<>();
  private final Map<F, Deque<Instance<F>>> idleByFunction = new HashMap<>();
  private final Set<Instance<F>> longestIdleFirst = new LinkedHashSet<>();
  private long heldBytes;
  private long busyBytes;

  /** Only {@link Rule#KEEP_ALIVE} uses the time. */
  public WarmPool(Rule rule, long memoryBytes, long keepAliveMicros) {
    this.rule = rule;
    this.memoryBytes = memoryBytes;
    this.idleMicros =
        switch (rule) {
          case GREEDY_DUAL -> Durations.toMicros(FunctionSpec.USUAL_IDLE_TIMEOUT);
          case LRU -> Long.MAX_VALUE;
          case KEEP_ALIVE -> keepAliveMicros;
        };
  }

  public long heldBytes() {
    return heldBytes;
  }

  /** Takes an instance for a call. It is busy until it is released. */
  public Decision<F> acquire(F function, Footprint footprint) {
    // The one that was used last, so that those of a past burst can age.
    Instance<F> warm = idleOf(function).pollLast();
    if (warm != null) {
      longestIdleFirst.remove(warm);
      return new Warm<>(occupy(warm));
    }
    if (footprint.memoryBytes() > memoryBytes - busyBytes) {
      return new Full<>();
    }
    List<Instance<F>> evicted = new ArrayList<>();
    while (footprint.memoryBytes() > memoryBytes - heldBytes) {
      Instance<F> victim = order.firstToGo().findFirst().orElseThrow();
      order.evict(victim);
      evicted.add(free(victim));
    }
    Instance<F> fresh = new Instance<>(function, footprint);
    order.add(function, fresh);
    heldBytes += footprint.memoryBytes();
    return new Cold<>(occupy(fresh), evicted);
  }

  public void release(Instance<F> instance, long nowMicros) {
    Footprint footprint = instance.footprint;
    order.idle(
        instance, footprint.memoryBytes(), rule == Rule.GREEDY_DUAL ? footprint.startMicros() : 0);
    instance.idleSinceMicros = nowMicros;
    busyBytes -= footprint.memoryBytes();
    idleOf(instance.function).addLast(instance);
    longestIdleFirst.add(instance);
  }

  /** Removes and returns the instances that have been idle for too long. */
  public List<Instance<F>> expire(long nowMicros) {
    List<Instance<F>> expired =
        longestIdleFirst.stream()
            .takeWhile(instance -> nowMicros - instance.idleSinceMicros > idleMicros)
            .toList();
    expired.forEach(instance -> order.remove(free(instance)));
    return expired;
  }

  private Instance<F> occupy(Instance<F> instance) {
    order.called(instance);
    busyBytes += instance.footprint.memoryBytes();
    return instance;
  }

  private Instance<F> free(Instance<F> idle) {
    idleOf(idle.function).remove(idle);
    longestIdleFirst.remove(idle);
    heldBytes -= idle.footprint.memoryBytes();
    return idle;
  }

  private Deque<Instance<F>> idleOf(F function) {
    return idleByFunction.computeIfAbsent(function, first -> new ArrayDeque<>());
  }
}
