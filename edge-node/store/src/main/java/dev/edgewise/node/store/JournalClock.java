package dev.edgewise.node.store;

import dev.edgewise.node.core.port.WallClock;
import java.sql.SQLException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * The clock by which a journal's jobs age, in milliseconds. It is monotonic while the node runs,
 * and each commit stores it beside the wall clock, from which the next start learns how long it was
 * down.
 */
final class JournalClock {
  private static final long STEP_MILLIS = 10_000;

  /** The two clocks of a machine. */
  record Source(InstantSource wall, LongSupplier nanos) {
    static final Source SYSTEM = new Source(InstantSource.system(), System::nanoTime);
  }

  /** This clock and the wall clock at one moment. */
  record Reading(long clockMs, long wallMs) {}

  private final Source source;
  private final long startMs;
  private final long startNanos;
  private volatile long savedOffsetMs;

  JournalClock(Database db, Source source) throws SQLException {
    this.source = source;
    this.startNanos = source.nanos().getAsLong();
    Instant now = source.wall().instant();
    Reading last = lastReading(db, now.toEpochMilli());
    this.startMs =
        last.clockMs() + WallClock.elapsed(Instant.ofEpochMilli(last.wallMs()), now).toMillis();
    this.savedOffsetMs = now.toEpochMilli() - startMs;
  }

  private static Reading lastReading(Database db, long wallMs) throws SQLException {
    List<Reading> saved =
        db.query(
            "SELECT clock_ms, wall_ms FROM node WHERE clock_ms IS NOT NULL",
            row -> new Reading(row.getLong(1), row.getLong(2)));
    if (!saved.isEmpty()) {
      return saved.get(0);
    }
    // Formats 1 and 2 dated endings by the wall clock, so this one goes on from the latest.
    db.update("UPDATE jobs SET ended_at_ms = ? WHERE ended_at_ms > ?", wallMs, wallMs);
    long latest = db.number("SELECT coalesce(max(ended_at_ms), ?) FROM jobs", wallMs);
    return new Reading(latest, latest);
  }

  long millis() {
    return startMs + TimeUnit.NANOSECONDS.toMillis(source.nanos().getAsLong() - startNanos);
  }

  Instant wallTime() {
    return source.wall().instant();
  }

  /** Returns whether the wall clock was set since the last save. A restart must not count that. */
  boolean needsSaving() {
    return Math.abs(source.wall().millis() - millis() - savedOffsetMs) > STEP_MILLIS;
  }

  Reading now() {
    return new Reading(millis(), source.wall().millis());
  }

  static void store(Database db, Reading time) throws SQLException {
    db.update("UPDATE node SET clock_ms = ?, wall_ms = ?", time.clockMs(), time.wallMs());
  }

  void save(Database db) throws SQLException {
    Reading now = now();
    store(db, now);
    savedOffsetMs = now.wallMs() - now.clockMs();
  }
}
