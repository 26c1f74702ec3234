package dev.edgewise.algorithms.ondisc.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One tenant's jobs that have not started, by rank. No call but a listing walks through them. */
final class WaitingJobs<J> {
  /* Jobs with like needs share a lane, so that a plan can pass over all of them when the first does
   * not fit. A node that pairs jobs has a lane for each kind too.
   * Within a lane they are grouped by what is known of their size. Jobs of kinds never seen
   * share a wider group, and move to their own once it is known, a few hundred at a time. */

  private static final int GROUPS_UPDATED_AT_ONCE = 16;
  private static final int JOBS_REFILED_AT_ONCE = 256;

  private record Lane(Needs needs, Pairing.@Nullable Kind kind) {}

  private record GroupKey(Lane lane, SizeClass sizeClass) {}

  private final SizeModel model;
  private final Map<Lane, NavigableSet<SizeGroup<J>>> lanes = new LinkedHashMap<>();
  private final Map<GroupKey, SizeGroup<J>> stalestFirst = new LinkedHashMap<>();
  private final Map<String, Set<QueuedJob<J>>> byUnknownKey = new HashMap<>();
  private final Deque<String> keysLearned = new ArrayDeque<>();
  private long seenVersion;

  WaitingJobs(SizeModel model) {
    this.model = model;
  }

  void add(QueuedJob<J> job) {
    SizeClass own = job.request.sizeClass();
    job.filedUnder = own.widened(model.unknownKeys(own));
    unknownKeyOf(job)
        .ifPresent(
            key -> byUnknownKey.computeIfAbsent(key, unused -> new LinkedHashSet<>()).add(job));
    change(keyOf(job), group -> group.add(job));
  }

  void remove(QueuedJob<J> job) {
    unknownKeyOf(job)
        .ifPresent(
            key ->
                byUnknownKey.computeIfPresent(
                    key, (same, jobs) -> jobs.remove(job) && jobs.isEmpty() ? null : jobs));
    change(keyOf(job), group -> group.remove(job));
  }

  /** Notes that the model has heard of a class. */
  void learned(SizeClass sizeClass) {
    for (String key : sizeClass.keys()) {
      if (byUnknownKey.containsKey(key) && !keysLearned.contains(key)) {
        keysLearned.add(key);
      }
    }
  }

  /** Brings some of the ranks up to date, and all of them if there are few groups. */
  void update() {
    if (!keysLearned.isEmpty()) {
      refile();
    }
    if (seenVersion != model.version()) {
      seenVersion = model.version();
      for (GroupKey key : stalestFirst.keySet().stream().limit(GROUPS_UPDATED_AT_ONCE).toList()) {
        change(key, group -> {});
      }
    }
  }

  /** Returns the best job outside the lanes to pass over, with its rank set. */
  @Nullable QueuedJob<J> best(Set<Needs> passedLanes, Comparator<QueuedJob<?>> bestFirst) {
    QueuedJob<J> best = null;
    for (Map.Entry<Lane, NavigableSet<SizeGroup<J>>> lane : lanes.entrySet()) {
      if (!passedLanes.contains(lane.getKey().needs())) {
        SizeGroup<J> group = lane.getValue().first();
        QueuedJob<J> first = group.first();
        first.rank = group.firstRank();
        best = best == null || bestFirst.compare(first, best) < 0 ? first : best;
      }
    }
    return best;
  }

  double rankOf(QueuedJob<J> job) {
    return requireNonNull(stalestFirst.get(keyOf(job))).rankOf(job);
  }

  /** Returns up to so many of the best jobs of each lane, best first. */
  List<QueuedJob<J>> firstOfEachLane(int limit) {
    List<QueuedJob<J>> first = new ArrayList<>();
    for (NavigableSet<SizeGroup<J>> lane : lanes.values()) {
      List<QueuedJob<J>> candidates = new ArrayList<>();
      lane.stream()
          .limit(limit)
          .forEach(
              group ->
                  group
                      .jobs()
                      .limit(limit)
                      .forEach(
                          job -> {
                            job.rank = group.rankOf(job);
                            candidates.add(job);
                          }));
      candidates.stream().sorted(QueuedJob.BEST_FIRST).limit(limit).forEach(first::add);
    }
    first.sort(QueuedJob.BEST_FIRST);
    return first;
  }

  boolean isEmpty() {
    return lanes.isEmpty();
  }

  void countInto(List<Bucket> buckets) {
    update();
    stalestFirst.values().forEach(group -> group.countInto(buckets));
  }

  static Needs laneOf(QueuedJob<?> job) {
    Needs needs = job.needs();
    return needs.memory() == 0
        ? needs
        : new Needs(
            needs.cpus(), needs.gpus(), Long.highestOneBit(needs.memory()), needs.preemptible());
  }

  private void refile() {
    Set<QueuedJob<J>> misfiled = byUnknownKey.getOrDefault(keysLearned.element(), Set.of());
    if (misfiled.size() <= JOBS_REFILED_AT_ONCE) {
      keysLearned.remove();
    }
    for (QueuedJob<J> job : misfiled.stream().limit(JOBS_REFILED_AT_ONCE).toList()) {
      remove(job);
      add(job);
    }
  }

  /** A group is out of its lane while it changes, as the lane is sorted by what changes. */
  private void change(GroupKey key, Consumer<SizeGroup<J>> change) {
    NavigableSet<SizeGroup<J>> lane =
        lanes.computeIfAbsent(
            key.lane(),
            unused ->
                new TreeSet<>(
                    Comparator.<SizeGroup<J>>comparingDouble(SizeGroup::firstRank)
                        .thenComparingLong(group -> group.first().arrival)));
    SizeGroup<J> group = stalestFirst.remove(key);
    if (group == null) {
      group = new SizeGroup<>(key.sizeClass());
    } else {
      lane.remove(group);
    }
    change.accept(group);
    if (!group.isEmpty()) {
      group.update(model);
      lane.add(group);
      stalestFirst.put(key, group);
    } else if (lane.isEmpty()) {
      lanes.remove(key.lane());
    }
  }

  private static GroupKey keyOf(QueuedJob<?> job) {
    return new GroupKey(new Lane(laneOf(job), job.kind), job.filedUnder);
  }

  /** Returns the widest of its keys that was unknown, which is the next that can become known. */
  private static Optional<String> unknownKeyOf(QueuedJob<?> job) {
    List<String> keys = job.request.sizeClass().keys();
    int unknown = keys.size() - job.filedUnder.keys().size();
    return unknown == 0 ? Optional.empty() : Optional.of(keys.get(unknown - 1));
  }
}
