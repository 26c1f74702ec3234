package dev.edgewise.coordinator.consolidation;

import dev.edgewise.api.internal.HostReport;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.SteadyClock;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What is known of one host. Only that it sleeps is kept on disk: after a restart, which may have
 * cut a migration short, an awake host counts again once it has said what it runs. Times are on a
 * {@link SteadyClock}.
 */
final class HostState {
  static final Topic<Asleep> TOPIC = new Topic<>("sleeping-host", Asleep.class);
  private static final int SILENT_SLOTS = 3;

  /** A smaller change of offset is only noise from reading two clocks one after the other. */
  private static final Duration LEAST_STEP = Duration.ofSeconds(1);

  record Asleep(String host) {}

  final ConsolidationConfig.Host config;

  /** The VMs that are here or may be. After a failed move, both of its hosts have the VM. */
  final Map<String, HostReport.Sample> vms = new TreeMap<>();

  /** How far the host's clock was taken to be ahead of the steady one, in its last report. */
  Duration clockOffset = Duration.ZERO;

  private final Journal journal;
  private final Duration slot;

  /** A report that was on its way during a move must not make its target look empty. */
  private final Map<String, Instant> expectedUntil = new HashMap<>();

  private Instant heardAt = Instant.MIN;
  private Instant changedAt = Instant.MIN;
  private Instant lateReportsUntil = Instant.MIN;
  private boolean asleep;

  HostState(ConsolidationConfig.Host config, Duration slot, Journal journal, Notes notes) {
    this.config = config;
    this.slot = slot;
    this.journal = journal;
    asleep = notes.under(TOPIC).contains(new Asleep(config.name()));
  }

  /** Returns the time before which a report or a reading is too old to plan by. */
  static Instant staleBefore(Instant now, Duration slot) {
    return now.minus(slot.multipliedBy(SILENT_SLOTS));
  }

  String name() {
    return config.name();
  }

  boolean isAsleep() {
    return asleep;
  }

  boolean isAwake(Instant now) {
    return !asleep && !heardAt.isBefore(staleBefore(now, slot));
  }

  /**
   * Converts a time on the host's clock to the steady one. After a step of the coordinator's wall
   * clock, the host's may or may not have stepped too. Of the two readings, the one nearer to now
   * is taken.
   */
  Instant toSteady(Instant stated, SteadyClock clock) {
    Duration step = clock.wallOffset().minus(clockOffset);
    Instant unstepped = stated.minus(clockOffset);
    Duration ahead = Duration.between(clock.now(), unstepped);
    return step.abs().compareTo(LEAST_STEP) > 0
            && ahead.minus(step).abs().compareTo(ahead.abs()) < 0
        ? unstepped.minus(step)
        : unstepped;
  }

  boolean isNews(Instant at) {
    return at.isAfter(heardAt) && !at.isBefore(changedAt);
  }

  void report(List<HostReport.Sample> listed, Instant at) {
    heardAt = at;
    expectedUntil.values().removeIf(at::isAfter);
    vms.keySet().retainAll(expectedUntil.keySet());
    listed.forEach(vm -> vms.put(vm.name(), vm));
    // A host may go on reporting for a moment after it was told to sleep.
    if (asleep && (!listed.isEmpty() || at.isAfter(lateReportsUntil))) {
      markAwake();
    }
  }

  void gained(HostReport.Sample vm, Instant now) {
    mayHaveGained(vm, now);
    expectedUntil.put(vm.name(), now.plus(slot));
  }

  void mayHaveGained(HostReport.Sample vm, Instant now) {
    vms.put(vm.name(), vm);
    changedAt = now;
  }

  void lost(String vm, Instant now) {
    vms.remove(vm);
    expectedUntil.remove(vm);
    changedAt = now;
  }

  /**
   * Journal this before the sleep command runs, since a host that may be asleep must be woken
   * before it is used.
   */
  Future<Void> maySleep() {
    asleep = true;
    lateReportsUntil = Instant.MIN;
    return Future.future(
        durable -> journal.put(TOPIC, name(), new Asleep(name()), durable::complete));
  }

  void slept(Instant now) {
    changedAt = now;
    lateReportsUntil = now.plus(slot);
    if (!asleep && vms.isEmpty()) {
      // It reported while the command ran.
      asleep = true;
      journal.put(TOPIC, name(), new Asleep(name()));
    }
  }

  void woke(Instant now) {
    heardAt = now;
    markAwake();
  }

  private void markAwake() {
    asleep = false;
    journal.erase(TOPIC, name());
  }
}
