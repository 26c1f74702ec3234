package dev.edgewise.node.core.event;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobEvent;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.event.EventQueries;
import dev.edgewise.node.model.event.EventQueries.Batch;
import dev.edgewise.node.model.event.EventQueries.Entry;
import dev.edgewise.node.model.event.EventQueries.Gap;
import dev.edgewise.node.model.event.EventQueries.Position;
import dev.edgewise.node.model.node.NodeProfile;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps the latest changes of this home's jobs, and answers those who read them. On the loop. */
public final class HomeEvents {
  /* It knows no reader beyond the one request that it holds, so a slow one costs it nothing. Stamps
   * count on from the start by the monotonic clock, so that no step of the wall clock reorders them. */

  static final int MAX_PER_BATCH = 256;

  private static final int MAX_HELD = 4_096;

  /** Changes that come close together share an answer. */
  private static final long GATHER_MICROS = 10_000;

  private static final class Held {
    final EventQueries.Filter filter;
    final Reply<Batch> reply;
    Position position;
    Loop.@Nullable Alarm timeUp;

    Held(EventQueries.Filter filter, Position position, Reply<Batch> reply) {
      this.filter = filter;
      this.position = position;
      this.reply = reply;
    }
  }

  private final NodeProfile self;
  private final Loop loop;
  private final EventRing ring = new EventRing();
  private final Set<Held> held = new LinkedHashSet<>();
  private final long firstStamp;
  private final long startMicros;
  private long lastStamp;
  private boolean hadJobsBefore;
  private boolean wakeIsDue;

  public HomeEvents(NodeProfile self, Loop loop) {
    this.self = self;
    this.loop = loop;
    firstStamp = Math.max(1, Position.at(loop.wallTime()).stamp());
    startMicros = loop.nowMicros();
    lastStamp = firstStamp;
  }

  /** Says that an earlier process had jobs, whose changes are gone with it. */
  public void restarted() {
    hadJobsBefore = true;
  }

  /**
   * Adds how a job stands, unless that is what was last added for it.
   *
   * @return what to pass as {@code before} next time
   */
  public JobEvent.Change add(Job job, JobEvent.@Nullable Change before) {
    JobEvent.Change change = JobEvent.Change.of(job);
    if (before != null && change.equals(before)) {
      return before;
    }
    lastStamp = Math.max(lastStamp + 1, steadyMicros());
    ring.add(new Entry(lastStamp, loop.wallTime(), change));
    if (!held.isEmpty() && !wakeIsDue) {
      wakeIsDue = true;
      loop.after(GATHER_MICROS, this::wake);
    }
    return change;
  }

  public void read(EventQueries.Read query, Reply<Batch> reply) {
    Batch batch = look(query.filter(), requireNonNullElse(query.after(), head()));
    if (hasNews(batch) || query.hold().isZero()) {
      reply.ok(batch);
    } else if (held.size() >= MAX_HELD) {
      throw new EdgewiseException(
          429, "%s is at its limit of %d readers of events".formatted(self.name(), MAX_HELD));
    } else {
      Held reader = new Held(query.filter(), batch.end(), reply);
      held.add(reader);
      reader.timeUp =
          loop.after(
              Durations.toMicros(query.hold()),
              () -> answer(reader, look(reader.filter, reader.position)));
    }
  }

  private void wake() {
    wakeIsDue = false;
    for (Held reader : List.copyOf(held)) {
      Batch batch = look(reader.filter, reader.position);
      reader.position = batch.end();
      if (hasNews(batch)) {
        answer(reader, batch);
      }
    }
  }

  private void answer(Held reader, Batch batch) {
    held.remove(reader);
    requireNonNull(reader.timeUp).cancel();
    reader.reply.ok(batch);
  }

  static boolean hasNews(Batch batch) {
    return batch.gap() != null || !batch.entries().isEmpty();
  }

  private Batch look(EventQueries.Filter filter, Position after) {
    boolean byTime = after.incarnation() == Position.BY_TIME;
    boolean ofThisProcess = after.incarnation() == self.incarnation();
    long stamp = ofThisProcess ? after.stamp() : byTime ? after.stamp() - wallOffset() : 0;
    boolean restarted = byTime ? hadJobsBefore && stamp < firstStamp : !ofThisProcess;
    Gap gap = null;
    if (restarted || (ring.lastDropped() > 0 && stamp < ring.lastDropped())) {
      long end = Math.max(firstStamp, ring.lastDropped());
      gap =
          new Gap(
              end,
              ofThisProcess ? timeOf(stamp) : after.time(),
              timeOf(end),
              self.name() + (restarted ? " has restarted" : " no longer has these events"));
    }
    List<Entry> entries = new ArrayList<>();
    int index = ring.indexAfter(stamp);
    for (; index < ring.size() && entries.size() < MAX_PER_BATCH; index++) {
      if (filter.matches(ring.get(index).job())) {
        entries.add(ring.get(index));
      }
    }
    boolean more = index < ring.size();
    return new Batch(
        gap,
        entries,
        more ? new Position(self.incarnation(), ring.get(index - 1).stamp()) : head(),
        more);
  }

  /** It follows the clock, so that the gap after a restart begins when the reader last looked. */
  private Position head() {
    lastStamp = Math.max(lastStamp, steadyMicros());
    return new Position(self.incarnation(), lastStamp);
  }

  private long steadyMicros() {
    return firstStamp + loop.nowMicros() - startMicros;
  }

  private long wallOffset() {
    return Position.at(loop.wallTime()).stamp() - steadyMicros();
  }

  private Instant timeOf(long stamp) {
    return new Position(Position.BY_TIME, stamp + wallOffset()).time();
  }
}
