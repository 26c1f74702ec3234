package dev.edgewise.node.core.cloud;

import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.SteadyClock;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * The steady clock of all leases and deadlines in the cloud tiers. It goes on across restarts, by
 * the machine's uptime, since the wall clock may have stepped while the coordinator was down.
 */
final class BillingClock {
  static final Topic<Reading> TOPIC = new Topic<>("billing-clock", Reading.class);

  record Reading(Instant time, Uptime uptime) {
    /** Returns it for another node, which knows only that this much time has passed at least. */
    Reading movedTo(Uptime theirs, Duration passed) {
      long millis =
          theirs.boot().equals(uptime.boot()) ? theirs.millisSince(uptime) : passed.toMillis();
      return new Reading(time.plusMillis(millis), theirs);
    }
  }

  private final Loop loop;
  private final Journal journal;
  private final Reading start;
  private final SteadyClock steady;

  /** It starts at {@code origin} only if the journal has no reading of it. */
  BillingClock(Loop loop, Journal journal, Notes notes, Uptime uptime, Instant origin) {
    this.loop = loop;
    this.journal = journal;
    this.start =
        new Reading(
            notes.under(TOPIC).stream()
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
    journal.put(TOPIC, TOPIC.name(), new Reading(now, new Uptime(boot(), upMillis)));
  }
}
