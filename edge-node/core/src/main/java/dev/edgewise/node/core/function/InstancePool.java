package dev.edgewise.node.core.function;

import dev.edgewise.cache.internal.EvictionOrder;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All instances on this node, and the room that they take. Those that no call needs are a cache in
 * the memory and GPUs that jobs leave, so no job waits for them.
 */
final class InstancePool {
  /** How long a version that has started is given to come into force, before it is in the way. */
  static final long COMMIT_MICROS = 15_000_000;

  private static final int INSTANCES_PER_SLOT = 32;

  /** Why an instance is wanted, which decides what may go for it. */
  enum Need {
    /** To have one ready. It must keep within the limit on warm memory. */
    WARMTH,
    /** To replace another version. It may use all the memory that jobs leave. */
    VERSION,
    /** The same, and it may also displace the instances that it is to replace. */
    VERSION_AT_ANY_COST,
    /** For a call that has been admitted, and so has a right to the room. */
    CALL
  }

  /**
   * What a new instance needs.
   *
   * @param gpuChoices those that it may have
   * @param spared the idle instances that do not go for it, unless its need says so
   */
  record Claim(
      String tenant,
      long bytes,
      int gpus,
      List<Integer> gpuChoices,
      Need need,
      Predicate<Instance> spared) {}

  private final NodeProfile node;
  private final long warmBytes;
  private final Supplier<Room> room;
  private final Set<Instance> all = new LinkedHashSet<>();
  private final EvictionOrder<String, Instance> order = new EvictionOrder<>();
  private final Map<Seat, Runnable> jobsWaiting = new LinkedHashMap<>();

  InstancePool(NodeProfile node, long warmBytes, Supplier<Room> room) {
    this.node = node;
    this.warmBytes = warmBytes;
    this.room = room;
  }

  List<Integer> freeGpus() {
    return room.get().gpus();
  }

  long starting() {
    return all.stream().filter(Instance::isComing).count();
  }

  void add(Instance instance) {
    all.add(instance);
    order.add(instance.definition.tenant() + "/" + instance.definition.name(), instance);
  }

  void called(Instance instance) {
    order.called(instance);
  }

  void idle(Instance instance) {
    order.idle(instance, instance.bytes(), instance.cost().startMicros());
  }

  void ended(Instance instance) {
    all.remove(instance);
    order.remove(instance);
  }

  /** Evicts what a new instance displaces, and returns its GPUs. If it cannot fit, nothing goes. */
  Optional<List<Integer>> makeRoom(Claim claim) {
    List<Instance> spare = spare(claim.tenant()).filter(claim.spared().negate()).toList();
    List<Instance> displaceable =
        switch (claim.need()) {
          case WARMTH, VERSION -> spare;
          case VERSION_AT_ANY_COST ->
              Stream.concat(spare.stream(), idle().filter(claim.spared())).toList();
          case CALL -> unneeded();
        };
    List<Integer> gpus =
        leastUsed(claim.gpuChoices(), claim.gpus(), displaceable, claim.need() == Need.CALL);
    Set<Instance> victims = holdersOf(gpus);
    // One instance alone may pass the limit on warm memory, or a large function would always be
    // cold.
    boolean withinLimit =
        addVictims(victims, spare, warmBytes - claim.bytes(), INSTANCES_PER_SLOT * node.slots() - 1)
            || live().allMatch(victims::contains);
    boolean fits =
        addVictims(
            victims, displaceable, room.get().memoryBytes() - claim.bytes(), Integer.MAX_VALUE);
    boolean allowed =
        claim.need() == Need.CALL || (fits && (withinLimit || claim.need() != Need.WARMTH));
    if (gpus.size() < claim.gpus() || !allowed) {
      return Optional.empty();
    }
    victims.forEach(this::evict);
    return Optional.of(gpus);
  }

  /**
   * Evicts what is in a job's way, and takes the next step when that has ended, which may be at
   * once.
   */
  void clearFor(Seat job, Runnable next) {
    if (!all.isEmpty()) {
      List<Instance> expendable = unneeded();
      if (!job.gpus().isEmpty()) {
        job.take(leastUsed(job.gpuChoices(), job.gpus().size(), expendable, true));
      }
      Set<Instance> victims = holdersOf(job.gpus());
      addVictims(victims, expendable, room.get().memoryBytes(), Integer.MAX_VALUE);
      victims.forEach(this::evict);
    }
    if (isClear(job.gpus(), 0)) {
      next.run();
    } else {
      jobsWaiting.put(job, next);
    }
  }

  void forget(Seat job) {
    jobsWaiting.remove(job);
  }

  /** Lets those go on whose room has come free. */
  void proceed() {
    for (Instance staged : List.copyOf(all)) {
      if (staged.phase() == Instance.Phase.STAGED && isClear(staged.gpus, staged.bytes())) {
        staged.launch();
      }
    }
    for (Seat job : List.copyOf(jobsWaiting.keySet())) {
      if (isClear(job.gpus(), 0)) {
        Optional.ofNullable(jobsWaiting.remove(job)).ifPresent(Runnable::run);
      }
    }
  }

  /** Gets back within the limits, which a measurement or a forced start may have passed. */
  void trim() {
    // Not while one is on its way, as it may be about to replace another.
    if (live()
        .anyMatch(
            each -> each.isComing() || (!each.committed && each.ageMicros() < COMMIT_MICROS))) {
      return;
    }
    Set<Instance> victims = new LinkedHashSet<>();
    List<Instance> expendable = spare(null).limit(Math.max(0, live().count() - 1)).toList();
    addVictims(
        victims,
        expendable,
        Math.min(warmBytes, room.get().memoryBytes()),
        INSTANCES_PER_SLOT * node.slots());
    victims.forEach(this::evict);
  }

  private void evict(Instance instance) {
    order.evict(instance);
    instance.stop(null);
  }

  /** Adds victims until the others are within the limits, and returns whether they are. */
  private boolean addVictims(
      Set<Instance> victims, List<Instance> expendable, long maxBytes, int maxCount) {
    long bytes = live().filter(each -> !victims.contains(each)).mapToLong(Instance::bytes).sum();
    long count = live().count() - victims.size();
    for (Instance next : expendable) {
      if ((count > maxCount || (bytes > maxBytes && next.bytes() > 0)) && victims.add(next)) {
        bytes -= next.bytes();
        count--;
      }
    }
    return bytes <= maxBytes && count <= maxCount;
  }

  /** Returns the idle ones, in the order in which they should go. */
  private Stream<Instance> idle() {
    return order.firstToGo().filter(each -> each.phase() == Instance.Phase.IDLE);
  }

  /**
   * Returns the idle ones that no minimum protects. A tenant's minimums do only within its part of
   * the limit.
   */
  private Stream<Instance> spare(@Nullable String claimant) {
    long tenants =
        Stream.concat(live().map(each -> each.definition.tenant()), Stream.ofNullable(claimant))
            .distinct()
            .count();
    Map<String, Long> keptBytes =
        live()
            .filter(each -> each.kept)
            .collect(
                Collectors.toMap(each -> each.definition.tenant(), Instance::bytes, Long::sum));
    return idle()
        .filter(
            each ->
                !each.kept
                    || (tenants > 1
                        && keptBytes.getOrDefault(each.definition.tenant(), 0L)
                            > warmBytes / tenants));
  }

  /** Returns all that no call has a right to, in the order in which they should go. */
  private List<Instance> unneeded() {
    return Stream.of(
            spare(null), idle(), all.stream().filter(each -> each.isComing() && !each.awaited))
        .flatMap(part -> part)
        .distinct()
        .toList();
  }

  /** Chooses GPUs: empty ones first, and then those whose instances should go first. */
  private List<Integer> leastUsed(
      List<Integer> choices, int count, List<Instance> expendable, boolean forced) {
    Map<Integer, Integer> places = new HashMap<>();
    live()
        .forEach(
            holder ->
                holder.gpus.forEach(
                    gpu ->
                        places.put(
                            gpu,
                            expendable.contains(holder)
                                ? expendable.indexOf(holder)
                                : Integer.MAX_VALUE)));
    return choices.stream()
        .filter(gpu -> forced || places.getOrDefault(gpu, -1) < Integer.MAX_VALUE)
        .sorted(Comparator.comparing(gpu -> places.getOrDefault(gpu, -1)))
        .limit(count)
        .sorted()
        .toList();
  }

  private Set<Instance> holdersOf(List<Integer> gpus) {
    return live()
        .filter(each -> !Collections.disjoint(each.gpus, gpus))
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /** Returns false while an instance that is stopping holds what is about to be used. */
  private boolean isClear(List<Integer> gpus, long moreBytes) {
    List<Instance> stopping =
        all.stream().filter(each -> each.phase() == Instance.Phase.STOPPING).toList();
    return stopping.isEmpty()
        || (stopping.stream().allMatch(each -> Collections.disjoint(each.gpus, gpus))
            && all.stream().filter(Instance::isLaunched).mapToLong(Instance::bytes).sum()
                    + moreBytes
                <= room.get().memoryBytes());
  }

  private Stream<Instance> live() {
    return all.stream().filter(each -> each.phase() != Instance.Phase.STOPPING);
  }
}
