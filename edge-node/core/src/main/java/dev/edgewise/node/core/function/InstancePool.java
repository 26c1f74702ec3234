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

/**
 * All instances on this node, and the room that they take. Those that no call needs are a cache in
 * the memory and GPUs that jobs leave, so no job waits for them.
 */
final class InstancePool {
  private static final int INSTANCES_PER_SLOT = 32;

  /**
   * What a new instance needs.
   *
   * @param gpuChoices those that it may have
   * @param forced whether a call that has been admitted cannot run without it
   * @param spared the idle instances that must not go for it, unless it is forced
   */
  record Claim(
      long bytes, int gpus, List<Integer> gpuChoices, boolean forced, Predicate<Instance> spared) {}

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
    List<Instance> expendable =
        expendable(claim.forced())
            .filter(each -> claim.forced() || !claim.spared().test(each))
            .toList();
    List<Integer> gpus = leastUsed(claim.gpuChoices(), claim.gpus(), expendable, claim.forced());
    Set<Instance> victims = on(gpus);
    boolean fits =
        shed(
            victims,
            expendable,
            Math.min(warmBytes, room.get().memoryBytes()) - claim.bytes(),
            INSTANCES_PER_SLOT * node.slots() - 1);
    // One instance alone may pass the limit on warm memory, or a large function would always be
    // cold.
    boolean alone = live().allMatch(victims::contains) && claim.bytes() <= room.get().memoryBytes();
    if (gpus.size() < claim.gpus() || !(fits || alone || claim.forced())) {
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
      List<Instance> expendable = expendable(true).toList();
      if (!job.gpus().isEmpty()) {
        job.take(leastUsed(job.gpuChoices(), job.gpus().size(), expendable, true));
      }
      Set<Instance> victims = on(job.gpus());
      shed(victims, expendable, room.get().memoryBytes(), Integer.MAX_VALUE);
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
    Set<Instance> victims = new LinkedHashSet<>();
    List<Instance> expendable = expendable(false).limit(Math.max(0, live().count() - 1)).toList();
    shed(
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
  private boolean shed(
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

  /** Returns them in the order in which they should go. */
  private Stream<Instance> expendable(boolean forced) {
    List<Instance> idle =
        order.firstToGo().filter(each -> each.phase() == Instance.Phase.IDLE).toList();
    Stream<Instance> spare = idle.stream().filter(each -> !each.kept);
    return forced
        ? Stream.of(
                spare,
                idle.stream().filter(each -> each.kept),
                all.stream().filter(each -> each.isComing() && !each.awaited))
            .flatMap(part -> part)
        : spare;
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

  private Set<Instance> on(List<Integer> gpus) {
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
