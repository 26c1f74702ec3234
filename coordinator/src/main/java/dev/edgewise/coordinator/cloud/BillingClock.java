package dev.edgewise.coordinator.cloud;

import dev.edgewise.coordinator.SteadyClock;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.Notebook;
import dev.edgewise.node.protocol.Notes;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * The steady clock of all leases and deadlines in the cloud tiers. It goes on across restarts, by
 * the machine's uptime, since the wall clock may have stepped while the coordinator was down.
 */
final class BillingClock {
  private static final String TOPIC = "billing-clock";

  private record Reading(Instant time, Uptime uptime) {}

  private final Loop loop;
  private final Notebook notebook;
  private final Reading start;
  private final SteadyClock steady;

  /** It starts at {@code origin} only if the journal has no reading of it. */
  BillingClock(Loop loop, Notebook notebook, Notes notes, Uptime uptime, Instant origin) {
    this.loop = loop;
    this.notebook = notebook;
    this.start =
        new Reading(
            notes.under(TOPIC, Reading.class).stream()
                .map(last -> last.time().plusMillis(uptime.millisSince(last.uptime())))
                .findAny()
                .orElse(origin.truncatedTo(ChronoUnit.MILLIS)),
            uptime);
    this.steady = new SteadyClock(loop, start.time());
  }

  Instant now() {
    return steady.now().truncatedTo(ChronoUnit.MILLIS);
  }

  Instant wallTime() {
    return loop.wallTime();
  }

  /** Returns what the wall clock will show at that time, unless it steps. */
  Instant toWall(Instant time) {
    return time.plus(steady.wallOffset()).truncatedTo(ChronoUnit.MILLIS);
  }

  String boot() {
    return start.uptime().boot();
  }

  /** Journals the time. After a reboot, the clock goes on from the last that was journalled. */
  void save() {
    Instant now = now();
    long upMillis = start.uptime().millis() + Duration.between(start.time(), now).toMillis();
    notebook.put(TOPIC, TOPIC, new Reading(now, new Uptime(boot(), upMillis)), () -> {});
  }
}
