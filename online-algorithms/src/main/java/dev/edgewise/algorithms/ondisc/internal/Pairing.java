package dev.edgewise.algorithms.ondisc.internal;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Holds batch jobs back where another would go better with those that run. */
final class Pairing {
  /* The idea is Hugo's (Thamsen and others, 2020), but the rule is ours. A job's rank is multiplied
   * by a penalty for two reasons. What it needs may be in use, so that it would add little to the
   * node's progress. Or it would leave a bottleneck idle, and so make the whole backlog end later.
   * The penalty has a limit, so sizes and weights still decide between very unlike jobs. */

  static final double MAX_PENALTY = 16;

  /** A plan looks at the first job of each kind. Those of further kinds are not paired. */
  private static final int MAX_KINDS = 32;

  /** A resource is a bottleneck if its work is this part of the time that the backlog needs. */
  private static final double BOTTLENECK = 0.75;

  /** With less than this free, a resource counts as busy. */
  private static final double LEAST_FREE = 0.25;

  /** A resource that full slots cannot load beyond this is never waited for. */
  private static final double OVERLOAD = 1.1;

  private static final List<ToDoubleFunction<Footprint>> RESOURCES =
      List.of(Footprint::processor, Footprint::disk);

  /** Jobs with estimates are kept apart, as their scales do not add up with those of the others. */
  private record Key(String name, SizeClass.Scale scale) {}

  /** The jobs of one kind that are in the queue. */
  static final class Kind {
    private final Key key;
    private final Request example;
    private int jobs;
    private double scales;
    private @Nullable Footprint footprint;

    private Kind(Key key, Request example) {
      this.key = key;
      this.example = example;
    }

    private Footprint known() {
      return requireNonNullElse(footprint, Footprint.NONE);
    }
  }

  /** A bottleneck, and the most of it that one job takes. */
  private record Bottleneck(ToDoubleFunction<Footprint> resource, double largestShare) {}

  /**
   * Orders jobs by {@link #rankOf}. That changes as a plan goes on, so keep nothing sorted by it.
   */
  final Comparator<QueuedJob<?>> bestFirst =
      Comparator.<QueuedJob<?>>comparingDouble(this::rankOf).thenComparingLong(job -> job.arrival);

  private final SizeModel model;
  private final Function<String, Optional<Footprint>> footprints;
  private final Map<Key, Kind> kinds = new LinkedHashMap<>();
  private final List<Bottleneck> bottlenecks = new ArrayList<>();
  private final Set<Kind> untried = new HashSet<>();
  private Footprint load = Footprint.NONE;

  Pairing(SizeModel model, Function<String, Optional<Footprint>> footprints) {
    this.model = model;
    this.footprints = footprints;
  }

  /** Counts a job, and returns its kind unless there are too many. */
  Optional<Kind> add(String name, Request job) {
    Key key = new Key(name, job.sizeClass().scale());
    if (kinds.size() >= MAX_KINDS && !kinds.containsKey(key)) {
      return Optional.empty();
    }
    Kind kind = kinds.computeIfAbsent(key, first -> new Kind(key, job));
    kind.jobs++;
    kind.scales += job.scale();
    return Optional.of(kind);
  }

  void remove(QueuedJob<?> job) {
    Kind kind = job.kind;
    if (kind != null) {
      kind.scales -= job.request.scale();
      if (--kind.jobs == 0) {
        kinds.remove(kind.key);
      }
    }
  }

  /** Begins a plan for so many slots, with nothing running. */
  void beginPlan(int slots) {
    load = Footprint.NONE;
    bottlenecks.clear();
    untried.clear();
    for (Kind kind : kinds.values()) {
      kind.footprint = footprints.apply(kind.key.name()).orElse(null);
      if (kind.footprint == null && kind.jobs > slots) {
        untried.add(kind);
      }
    }
    if (kinds.size() > 1 && slots > 1) {
      findBottlenecks(slots);
    }
  }

  private void findBottlenecks(int slots) {
    double slotTime = 0;
    Footprint work = Footprint.NONE;
    for (Kind kind : kinds.values()) {
      double time =
          (double) model.expectedLeft(kind.example, 0) * kind.scales / kind.example.scale();
      slotTime += time * kind.example.needs().cpus() / slots;
      work = work.plus(new Footprint(time * kind.known().processor(), time * kind.known().disk()));
    }
    double makespan = Math.max(slotTime, Math.max(work.processor(), work.disk()));
    for (ToDoubleFunction<Footprint> resource : RESOURCES) {
      double largest =
          kinds.values().stream().map(Kind::known).mapToDouble(resource).max().orElseThrow();
      if (resource.applyAsDouble(work) >= BOTTLENECK * makespan && largest * slots > OVERLOAD) {
        bottlenecks.add(new Bottleneck(resource, largest));
      }
    }
  }

  /** Hears that the plan runs a job. */
  void run(QueuedJob<?> job) {
    Kind kind = job.kind;
    if (kind != null) {
      load = load.plus(kind.known());
      untried.remove(kind);
    }
  }

  /** Returns the job's rank beside those that the plan runs so far. It is never below its own. */
  double rankOf(QueuedJob<?> job) {
    Kind kind = job.kind;
    if (kind == null || job.request.weight() > 1 || kinds.size() == 1) {
      return job.rank;
    }
    // A job that has started is not paused just to fill a bottleneck; the next free slot will do.
    double worth = progress(kind.known()) * (job.admitted ? 1 : urgency(kind));
    return job.rank / Math.max(1 / MAX_PENALTY, worth);
  }

  /** Returns the part of a job's demand that is still free. */
  private double progress(Footprint job) {
    double demand = job.processor() + job.disk();
    double served =
        Math.min(job.processor(), free(Footprint::processor))
            + Math.min(job.disk(), free(Footprint::disk));
    // A job that mostly sleeps loses only the little time for which it works.
    return 1 - (demand - served) / Math.max(demand, LEAST_FREE);
  }

  /** Returns how well a job fills an idle bottleneck, beside the best job for that. */
  private double urgency(Kind kind) {
    // A backlog of an unknown kind may be the bottleneck, so one of its jobs goes early.
    if (!untried.isEmpty()) {
      return untried.contains(kind) ? 1 : 0;
    }
    return bottlenecks.stream()
        .filter(bottleneck -> free(bottleneck.resource()) >= LEAST_FREE)
        .mapToDouble(
            bottleneck ->
                Math.min(
                    1,
                    bottleneck.resource().applyAsDouble(kind.known())
                        / Math.min(bottleneck.largestShare(), free(bottleneck.resource()))))
        .max()
        .orElse(1);
  }

  private double free(ToDoubleFunction<Footprint> resource) {
    return Math.max(0, 1 - resource.applyAsDouble(load));
  }
}
