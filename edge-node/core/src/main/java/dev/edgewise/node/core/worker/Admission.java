package dev.edgewise.node.core.worker;

import dev.edgewise.api.ByteSize;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.run.Sizes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Decides which attempts may become processes or threads. One that is admitted holds its declared
 * memory and a place among the resident attempts until it ends, also while paused. The others are
 * parked outside their slots, so that they block no one.
 */
final class Admission {
  private static final int RESIDENTS_PER_SLOT = 32;
  private static final long RESCUE_AFTER_MICROS = 30_000_000;

  private record Parked(Attempt attempt, long work, long sinceMicros) {}

  private final Loop loop;
  private final long memoryBytes;
  private final int maxResidents;
  private final Set<Attempt> admitted = new LinkedHashSet<>();
  private final Map<Attempt, Parked> oldestFirst = new LinkedHashMap<>();
  private final NavigableSet<Parked> densestFirst =
      new TreeSet<>(
          Comparator.<Parked>comparingDouble(
                  parked -> (double) parked.work() / parked.attempt().spec.weight())
              .thenComparingLong(parked -> parked.attempt().arrival));
  private long heldBytes;
  private long parkedWork;
  private long lastRescueAt;

  Admission(Loop loop, NodeProfile node) {
    this.loop = loop;
    this.memoryBytes = node.memoryBytes();
    this.maxResidents = RESIDENTS_PER_SLOT * node.slots();
  }

  Collection<Attempt> residents() {
    return Collections.unmodifiableSet(admitted);
  }

  boolean isParked(Attempt attempt) {
    return oldestFirst.containsKey(attempt);
  }

  /** Returns true if the attempt may run, and otherwise parks it. */
  boolean admitOrPark(Attempt attempt) {
    if (admitted.contains(attempt)) {
      return true;
    }
    if (fits(attempt) && (Sizes.declaredMemory(attempt.spec) == 0 || starving().isEmpty())) {
      admit(attempt);
      return true;
    }
    Parked parked = new Parked(attempt, attempt.remainingMicros(), loop.nowMicros());
    oldestFirst.put(attempt, parked);
    densestFirst.add(parked);
    parkedWork += parked.work();
    return false;
  }

  /** Lets go of an attempt, and returns the parked ones that are admitted in its place. */
  List<Attempt> release(Attempt attempt) {
    if (admitted.remove(attempt)) {
      heldBytes -= Sizes.declaredMemory(attempt.spec);
    }
    unpark(attempt);
    List<Attempt> freed = new ArrayList<>();
    while (!densestFirst.isEmpty()) {
      Optional<Attempt> starving = starving();
      Attempt next = starving.orElseGet(() -> densestFirst.first().attempt());
      if (!fits(next)) {
        break;
      }
      if (starving.isPresent()) {
        lastRescueAt = loop.nowMicros();
      }
      unpark(next);
      admit(next);
      freed.add(next);
    }
    return freed;
  }

  NodeLoad.MemoryUse use() {
    long work = parkedWork;
    int holders = 0;
    if (heldBytes > 0) {
      for (Attempt resident : admitted) {
        if (Sizes.declaredMemory(resident.spec) > 0) {
          work += resident.remainingMicros();
          holders++;
        }
      }
    }
    return new NodeLoad.MemoryUse(heldBytes, work / Math.max(1, holders));
  }

  String whyParked(Attempt attempt) {
    if (admitted.size() >= maxResidents) {
      return "for one of the " + maxResidents + " running or paused jobs there to end";
    }
    return "for %s of memory; running and paused jobs hold %s of %s"
        .formatted(attempt.spec.memory(), new ByteSize(heldBytes), new ByteSize(memoryBytes));
  }

  // Now and then memory is held back for the oldest parked attempt, or small ones would starve it.
  private Optional<Attempt> starving() {
    return oldestFirst.values().stream()
        .findFirst()
        .filter(
            oldest ->
                loop.nowMicros() - Math.max(oldest.sinceMicros(), lastRescueAt)
                    > RESCUE_AFTER_MICROS)
        .map(Parked::attempt);
  }

  private boolean fits(Attempt attempt) {
    return admitted.size() < maxResidents
        && Sizes.declaredMemory(attempt.spec) <= memoryBytes - heldBytes;
  }

  boolean isOverdrawn() {
    return heldBytes > memoryBytes;
  }

  /** Counts an attempt in, fit or not. A gang's worker then waits until nothing is overdrawn. */
  void admit(Attempt attempt) {
    admitted.add(attempt);
    heldBytes += Sizes.declaredMemory(attempt.spec);
  }

  /** Takes an attempt off the parked list, if it is on it. */
  void unpark(Attempt attempt) {
    Parked parked = oldestFirst.remove(attempt);
    if (parked != null) {
      densestFirst.remove(parked);
      parkedWork -= parked.work();
    }
  }
}
