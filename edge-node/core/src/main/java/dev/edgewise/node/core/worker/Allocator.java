package dev.edgewise.node.core.worker;

import dev.edgewise.algorithms.ondisc.internal.Resources;
import dev.edgewise.api.ByteSize;
import dev.edgewise.node.core.function.Room;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The one account of a node's slots, GPUs and memory, for jobs and for the workers of gangs. An
 * attempt that is admitted holds its memory, its GPUs and a place among the residents until it
 * ends, also while paused. It holds slots only while it runs.
 */
final class Allocator implements Room {
  private static final int RESIDENTS_PER_SLOT = 32;

  private final NodeProfile node;
  private final ToLongFunction<Attempt> workLeft;
  private final Set<Attempt> residents = new LinkedHashSet<>();
  private final Map<Integer, Attempt> slotHolders = new TreeMap<>();
  private final Map<Integer, Attempt> gpuHolders = new TreeMap<>();

  /** The gang's worker that each slot is promised to. GPU k goes with slot k. */
  private final Map<Integer, Attempt> claimants = new TreeMap<>();

  /** Since when each slot that its claimant has taken over has been closed to jobs. */
  private final Map<Integer, Long> suspendedAt = new TreeMap<>();

  private long heldBytes;

  Allocator(NodeProfile node, ToLongFunction<Attempt> workLeft) {
    this.node = node;
    this.workLeft = workLeft;
  }

  int slots() {
    return node.slots();
  }

  Collection<Attempt> residents() {
    return Collections.unmodifiableSet(residents);
  }

  boolean isAdmitted(Attempt attempt) {
    return residents.contains(attempt);
  }

  /** Returns what a job that starts now could keep. */
  Resources free() {
    int pinned = 0;
    for (Attempt holder : slotHolders.values()) {
      pinned += holder.spec.mayBePaused() ? 0 : 1;
    }
    return new Resources(
        node.slots() - claimants.size() - pinned,
        freeGpus().size(),
        node.memoryBytes() - heldBytes,
        maxResidents() - residents.size());
  }

  /** Counts an attempt in. A job must fit; a gang's worker waits until nothing is overdrawn. */
  void admit(Attempt attempt) {
    if (residents.add(attempt)) {
      heldBytes += attempt.needs.memory();
      if (!attempt.run.ofGangWorker()) {
        freeGpus().subList(0, attempt.needs.gpus()).forEach(gpu -> gpuHolders.put(gpu, attempt));
      }
    }
  }

  void release(Attempt attempt) {
    unseat(attempt);
    if (residents.remove(attempt)) {
      heldBytes -= attempt.needs.memory();
      gpuHolders.values().removeIf(attempt::equals);
    }
  }

  @Override
  public long memoryBytes() {
    return node.memoryBytes()
        - residents.stream()
            .filter(each -> !each.isCall())
            .mapToLong(each -> each.needs.memory())
            .sum();
  }

  @Override
  public List<Integer> gpus() {
    return gpusOpenTo(Attempt::isCall);
  }

  /**
   * Returns the GPUs that are free, or held by such attempts, as the node's settings number them.
   */
  List<Integer> gpusOpenTo(Predicate<Attempt> holders) {
    return IntStream.range(0, node.gpus().size())
        .filter(
            gpu ->
                gpuHolders.containsKey(gpu)
                    ? holders.test(gpuHolders.get(gpu))
                    : !claimants.containsKey(gpu))
        .mapToObj(node.gpus()::get)
        .toList();
  }

  /** Has an admitted job hold these GPUs in place of its own. They must be open to it. */
  void moveTo(List<Integer> gpus, Attempt job) {
    gpuHolders.values().removeIf(job::equals);
    gpus.forEach(gpu -> gpuHolders.put(node.gpus().indexOf(gpu), job));
  }

  /** Returns an attempt's GPUs, as the node's settings number them. */
  List<Integer> gpusOf(Attempt job) {
    return (job.run.ofGangWorker() ? claimants : gpuHolders)
        .entrySet().stream()
            .filter(gpu -> gpu.getValue().equals(job) && gpu.getKey() < node.gpus().size())
            .map(gpu -> node.gpus().get(gpu.getKey()))
            .toList();
  }

  /** Returns whether some gang's worker must wait for a job to give up memory or a GPU. */
  boolean isOverdrawn() {
    return heldBytes > node.memoryBytes()
        || gpuHolders.keySet().stream().anyMatch(claimants::containsKey);
  }

  /** Returns the jobs that hold slots. */
  Set<Attempt> seated() {
    return new LinkedHashSet<>(slotHolders.values());
  }

  /**
   * Gives a job the slots that it is bound to or, if there are none, any that are open. Returns
   * false, and changes nothing, if too few are free.
   */
  boolean seat(Attempt job, List<Integer> bound) {
    List<Integer> wanted = bound.isEmpty() ? choose(job) : bound;
    if (wanted.isEmpty() || !wanted.stream().allMatch(slot -> isFreeFor(job, slot))) {
      return false;
    }
    unseat(job);
    job.assign(wanted);
    wanted.forEach(slot -> slotHolders.put(slot, job));
    return true;
  }

  void unseat(Attempt job) {
    job.slots().forEach(slot -> slotHolders.remove(slot, job));
  }

  /** Promises a slot to a gang's worker, or with null takes it back for jobs. */
  void claim(int slot, @Nullable Attempt worker) {
    if (worker == null) {
      claimants.remove(slot);
      reopen(slot);
    } else {
      claimants.put(slot, worker);
    }
  }

  void suspend(int slot, long now) {
    suspendedAt.put(slot, now);
  }

  void reopen(int slot) {
    suspendedAt.remove(slot);
  }

  boolean isOpen(int slot) {
    return !suspendedAt.containsKey(slot);
  }

  Map<Integer, Long> suspendedAt() {
    return Collections.unmodifiableMap(suspendedAt);
  }

  int unclaimedSlots() {
    return node.slots() - claimants.size();
  }

  long gangMicros(int slot) {
    Attempt claimant = claimants.get(slot);
    return claimant == null ? 0 : claimant.remainingMicros();
  }

  Map<Integer, Long> gangMicros() {
    return claimants.keySet().stream()
        .collect(Collectors.toUnmodifiableMap(slot -> slot, this::gangMicros));
  }

  long pinnedMicros(int slot) {
    Attempt holder = slotHolders.get(slot);
    return holder == null || holder.spec.mayBePaused() ? 0 : workLeft.applyAsLong(holder);
  }

  Map<Integer, Long> pinnedMicros() {
    return slotHolders.keySet().stream()
        .filter(slot -> pinnedMicros(slot) > 0)
        .collect(Collectors.toUnmodifiableMap(slot -> slot, this::pinnedMicros));
  }

  /** Returns how long each GPU should be busy, with the work that waits spread over all. */
  List<Long> gpuMicros(long waitingMicros) {
    List<Long> busy = new ArrayList<>();
    for (int gpu = 0; gpu < node.gpus().size(); gpu++) {
      Attempt holder = gpuHolders.get(gpu);
      busy.add(
          (holder == null ? 0 : workLeft.applyAsLong(holder))
              + gangMicros(gpu)
              + waitingMicros / node.gpus().size());
    }
    return busy;
  }

  /** Takes the work of the jobs that declare memory and have not been admitted. */
  NodeLoad.MemoryUse memory(long waitingMicros) {
    long work = waitingMicros;
    int holders = 0;
    if (heldBytes > 0) {
      for (Attempt resident : residents) {
        if (resident.needs.memory() > 0) {
          work += workLeft.applyAsLong(resident);
          holders++;
        }
      }
    }
    return new NodeLoad.MemoryUse(heldBytes, work / Math.max(1, holders));
  }

  /** Says what a job that has not been admitted lacks, if anything, to follow "it is waiting". */
  Optional<String> lack(Attempt job) {
    Resources free = free();
    if (isAdmitted(job)) {
      return Optional.empty();
    }
    if (free.places() <= 0) {
      return Optional.of(
          "for one of the " + maxResidents() + " running or paused jobs there to end");
    }
    if (job.needs.gpus() > free.gpus()) {
      return Optional.of(
          "for %s; other jobs hold %d of %d, and none is paused for its GPU"
              .formatted(
                  job.needs.gpus() == 1 ? "a GPU" : job.needs.gpus() + " GPUs",
                  node.gpus().size() - free.gpus(),
                  node.gpus().size()));
    }
    return job.needs.memory() <= Math.max(0, free.memory())
        ? Optional.empty()
        : Optional.of(
            "for %s of memory; running and paused jobs hold %s of %s"
                .formatted(
                    job.spec.memory(), new ByteSize(heldBytes), new ByteSize(node.memoryBytes())));
  }

  /** Prefers the slots that no gang has claimed, and among those the ones that the job had. */
  private List<Integer> choose(Attempt job) {
    List<Integer> chosen = new ArrayList<>();
    for (int pass = 0; pass < 3; pass++) {
      for (int slot = 0; slot < node.slots() && chosen.size() < job.needs.cpus(); slot++) {
        int preference = claimants.containsKey(slot) ? 2 : job.slots().contains(slot) ? 0 : 1;
        if (preference == pass && isOpen(slot) && isFreeFor(job, slot)) {
          chosen.add(slot);
        }
      }
    }
    return chosen.size() < job.needs.cpus() ? List.of() : chosen;
  }

  private boolean isFreeFor(Attempt job, int slot) {
    return slotHolders.getOrDefault(slot, job).equals(job);
  }

  private List<Integer> freeGpus() {
    return node.gpus().isEmpty()
        ? List.of()
        : IntStream.range(0, node.gpus().size())
            .filter(gpu -> !gpuHolders.containsKey(gpu) && !claimants.containsKey(gpu))
            .boxed()
            .toList();
  }

  private int maxResidents() {
    return RESIDENTS_PER_SLOT * node.slots();
  }
}
