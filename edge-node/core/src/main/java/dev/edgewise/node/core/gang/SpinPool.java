package dev.edgewise.node.core.gang;

import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.spin.Decision;
import dev.edgewise.algorithms.spin.DeviceSet;
import dev.edgewise.algorithms.spin.Gang;
import dev.edgewise.algorithms.spin.GangPolicy;
import dev.edgewise.algorithms.spin.GangScheduler;
import dev.edgewise.algorithms.spin.GangSettings;
import dev.edgewise.algorithms.spin.Topology;
import dev.edgewise.api.JobSpec;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Keeps one {@link GangScheduler} in step with snapshots of a set of devices. */
public final class SpinPool {
  /** Devices that are on one machine. */
  public record Machine(String name, String site, List<Integer> devices) {}

  /** One device of a machine. */
  public record Device(String machine, int id) {}

  /** Whatever has some devices, and when it is expected to let go of them. */
  public record Hold(List<Device> devices, long since, long estimate) {}

  /** A waiting gang, and the machines that it may use. */
  public record Entry(GangPlacer.Request gang, Set<String> machines) {}

  private final GangSettings settings;
  private final RandomGenerator random = new Random(1);
  private final Map<String, Set<Device>> held = new HashMap<>();
  private final Map<String, Entry> queued = new HashMap<>();
  private final Map<Device, Integer> numbers = new HashMap<>();
  private List<Machine> machines = List.of();
  private List<Device> devices = List.of();
  private Topology topology = new Topology(List.of());
  private GangScheduler scheduler;

  public SpinPool(Duration reserveAfter) {
    settings = GangSettings.of(GangPolicy.SPIN_PORTFOLIO).reservingAfter(reserveAfter.toMillis());
    scheduler = new GangScheduler(0, settings, random);
  }

  /** Returns a place for each worker of the gangs that start now. Entries stand oldest first. */
  public Map<String, List<GangPlacer.Place>> decide(
      long now, List<Machine> present, Map<String, Hold> holds, List<Entry> waiting) {
    if (!present.equals(machines) || jumpsTheQueue(waiting)) {
      rebuild(present);
    }
    follow(holds, waiting);
    Map<String, List<GangPlacer.Place>> starts = new LinkedHashMap<>();
    for (Decision.Start start : scheduler.decide(now).starts()) {
      List<Device> chosen = start.placement().devices().stream().mapToObj(devices::get).toList();
      held.put(start.id(), Set.copyOf(chosen));
      int each = requireNonNull(queued.remove(start.id())).gang().spec().devicesEach();
      starts.put(
          start.id(),
          IntStream.range(0, chosen.size() / each)
              .mapToObj(worker -> chosen.subList(worker * each, (worker + 1) * each))
              .map(
                  own ->
                      new GangPlacer.Place(
                          own.get(0).machine(), own.stream().map(Device::id).toList()))
              .toList());
    }
    return starts;
  }

  /** Says why the last decision left a gang waiting; empty if it does not fit this pool at all. */
  public Optional<String> whyWaiting(String id, long now, UnaryOperator<String> nameOf) {
    return scheduler
        .whyWaiting(id, now)
        .map(
            wait -> {
              String others =
                  wait.gangs().stream()
                      .map(nameOf)
                      .distinct()
                      .limit(5)
                      .collect(Collectors.joining(", "));
              return switch (wait.reason()) {
                case DEVICES_BUSY -> "for devices that are in use by " + others;
                case HOLDS_RESERVATION ->
                    "for " + others + " to end; their devices are reserved for it";
                case RESERVED_FOR_ANOTHER ->
                    "because the free devices are reserved for "
                        + others
                        + ", which has waited longer";
                case AWAITS_BETTER_PLACEMENT ->
                    "for a placement on which it should end sooner than on the free ones";
                case BEHIND_ANOTHER -> "behind " + others;
                case AWAITS_BATCH -> "for its turn to be planned";
              };
            });
  }

  // The scheduler takes the order of arrival for the order of age.
  private boolean jumpsTheQueue(List<Entry> waiting) {
    boolean newcomerSeen = false;
    for (Entry entry : waiting) {
      if (isQueued(entry)) {
        if (newcomerSeen) {
          return true;
        }
      } else {
        newcomerSeen |= gangOf(entry).isPresent();
      }
    }
    return false;
  }

  private boolean isQueued(Entry entry) {
    Entry known = queued.get(entry.gang().id());
    return known != null && known.machines().equals(entry.machines());
  }

  private void rebuild(List<Machine> present) {
    machines = present;
    devices =
        present.stream()
            .flatMap(
                machine -> machine.devices().stream().map(id -> new Device(machine.name(), id)))
            .toList();
    numbers.clear();
    devices.forEach(device -> numbers.put(device, numbers.size()));
    topology =
        new Topology(
            present.stream()
                .map(
                    machine ->
                        new Topology.Node(machine.name(), machine.site(), machine.devices().size()))
                .toList());
    scheduler = new GangScheduler(devices.size(), settings, random);
    held.clear();
    queued.clear();
  }

  private void follow(Map<String, Hold> holds, List<Entry> waiting) {
    Set<String> stillQueued =
        waiting.stream()
            .filter(this::isQueued)
            .map(entry -> entry.gang().id())
            .collect(Collectors.toSet());
    List.copyOf(queued.keySet()).stream()
        .filter(id -> !stillQueued.contains(id))
        .forEach(this::forget);
    Map.copyOf(held)
        .forEach(
            (id, had) -> {
              Hold hold = holds.get(id);
              if (hold == null || !had.equals(Set.copyOf(inPool(hold)))) {
                forget(id);
              }
            });
    holds.forEach(
        (id, hold) -> {
          List<Device> here = inPool(hold);
          if (!here.isEmpty() && held.putIfAbsent(id, Set.copyOf(here)) == null) {
            scheduler.adopt(
                id,
                DeviceSet.of(
                    here.stream()
                        .mapToInt(device -> requireNonNull(numbers.get(device)))
                        .toArray()),
                hold.since(),
                hold.estimate());
          }
        });
    for (Entry entry : waiting) {
      if (!stillQueued.contains(entry.gang().id())) {
        gangOf(entry)
            .ifPresent(
                gang -> {
                  scheduler.arrive(gang, entry.gang().since());
                  queued.put(gang.id(), entry);
                });
      }
    }
  }

  private Optional<Gang> gangOf(Entry entry) {
    JobSpec spec = entry.gang().spec();
    return topology.gang(
        entry.gang().id(),
        new Topology.Shape(
            spec.worldSize(), spec.devicesEach(), node -> entry.machines().contains(node.name())),
        entry.gang()::estimate);
  }

  private List<Device> inPool(Hold hold) {
    return hold.devices().stream().filter(numbers::containsKey).toList();
  }

  private void forget(String id) {
    scheduler.remove(id);
    held.remove(id);
    queued.remove(id);
  }
}
