package dev.edgewise.node.store;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.WallClock;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.job.Stage;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The jobs whose home this node is. */
final class JobTable {
  /** In {@code final_state}, marks a job that another home has taken. */
  static final String MOVED = "moved";

  private JobTable() {}

  /**
   * The times are by the {@link JournalClock}. Retention counts from the second, if the job is
   * over.
   */
  static int insert(
      Database db, JobRecord job, PlacementDecision decision, long addedAtMs, long changedAtMs)
      throws SQLException {
    String finalState = finalState(job.history());
    if (!job.history().homesBefore().isEmpty()) {
      deleteMoved(db, job);
    }
    return db.update(
        // An array's ids are its own, though a task that it had at another time may linger.
        (job.array().isPresent() && job.history().homesBefore().isEmpty() ? "REPLACE" : "INSERT")
            + " INTO jobs (key, tenant, id, submitted_at, history, spec, decision, array_id, accepted_at_ms, final_state, rerun_as, ended_at_ms)"
            + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        job.key(),
        job.tenant(),
        job.id(),
        job.submittedAt().toString(),
        Codec.encode(job.history()),
        Wire.bytes(job.spec()),
        Codec.encode(decision),
        job.array().orElse(null),
        job.history().homesBefore().isEmpty() ? addedAtMs : null,
        finalState,
        job.history().rerunAs(),
        finalState == null ? null : changedAtMs);
  }

  /** Adds a job that ended at another home. It keeps its place in lists and in retention. */
  static void insertFinished(Database db, JobRecord job, JournalClock.Reading time)
      throws SQLException {
    long key = job.key();
    while (db.hasRows("SELECT 1 FROM jobs WHERE key = ?", key)) {
      key--;
    }
    long ageMs =
        job.history().stage() instanceof Stage.Ended ended
            ? WallClock.elapsed(ended.at(), Instant.ofEpochMilli(time.wallMs())).toMillis()
            : 0;
    insert(db, job.withKey(key), PlacementDecision.UNKNOWN, time.clockMs(), time.clockMs() - ageMs);
  }

  /** Retention counts from the write that ends a job, by the {@link JournalClock}. */
  static int update(
      Database db, long key, JobHistory history, @Nullable PlacementDecision decision, long clockMs)
      throws SQLException {
    String finalState = finalState(history);
    return db.update(
        "UPDATE jobs SET history = ?, final_state = ?, rerun_as = ?, decision = coalesce(?, decision), ended_at_ms = ? WHERE key = ?",
        Codec.encode(history),
        finalState,
        history.rerunAs(),
        decision == null ? null : Codec.encode(decision),
        finalState == null ? null : clockMs,
        key);
  }

  private static @Nullable String finalState(JobHistory history) {
    return history.stage() instanceof Stage.Ended ended
        ? ended.outcome().state().label()
        : history.stage() instanceof Stage.Moved ? MOVED : null;
  }

  /** Writes all of a job anew. */
  static int replace(Database db, JobRecord job) throws SQLException {
    // The history first: were the spec to become readable alone, a restart would run it.
    update(db, job.key(), job.history(), null, db.number("SELECT coalesce(clock_ms, 0) FROM node"));
    return db.update(
        "UPDATE jobs SET spec = ?, submitted_at = ? WHERE key = ?",
        Wire.bytes(job.spec()),
        job.submittedAt().toString(),
        job.key());
  }

  /** Makes way for a job that returns to a home which had handed it on. */
  private static int deleteMoved(Database db, JobRecord returning) throws SQLException {
    db.update("UPDATE node SET highest_pruned_key = ?", highestKey(db));
    return db.update(
        "DELETE FROM jobs WHERE tenant = ? AND id = ? AND final_state = ?",
        returning.tenant(),
        returning.id(),
        MOVED);
  }

  static Optional<JobRecord> find(Database db, String tenant, String id) throws SQLException {
    return JobRows.select(db, "WHERE tenant = ? AND id = ?", tenant, id).stream().findFirst();
  }

  static @Nullable String idAfter(Database db, String tenant, String id) throws SQLException {
    List<String> next =
        db.query(
            "SELECT id FROM jobs WHERE tenant = ? AND id > ? ORDER BY id LIMIT 1",
            row -> row.getString(1),
            tenant,
            id);
    return next.isEmpty() ? null : next.get(0);
  }

  /** Finds an id that a task of the array could have. The character after 9 is the colon. */
  static Optional<String> findTaskId(Database db, String tenant, String array) throws SQLException {
    return db
        .query(
            "SELECT id FROM jobs WHERE tenant = ? AND id >= ? AND id < ? AND substr(id, ?) NOT GLOB '*[^0-9]*' LIMIT 1",
            row -> row.getString(1),
            tenant,
            array + ".0",
            array + ".:",
            array.length() + 2)
        .stream()
        .findFirst();
  }

  static Optional<PlacementDecision> decision(Database db, long key) throws SQLException {
    UnreadableTable unreadable = new UnreadableTable();
    Optional<PlacementDecision> decision =
        db
            .query(
                "SELECT decision FROM jobs WHERE key = ? AND decision IS NOT NULL",
                row -> row.getBytes(1),
                key)
            .stream()
            .findFirst()
            .flatMap(
                stored ->
                    unreadable.decode(
                        "decision",
                        "key " + key,
                        stored,
                        bytes -> Codec.decode(bytes, PlacementDecision.class)));
    unreadable.store(db);
    return decision;
  }

  static List<JobRecord> unfinished(Database db) throws SQLException {
    return JobRows.select(db, "WHERE final_state IS NULL ORDER BY key").stream()
        .filter(job -> !job.history().isOver())
        .toList();
  }

  static List<JobRecord> after(Database db, long key, long maxBytes) throws SQLException {
    long lastKey =
        Pages.lastKey(
                db,
                "SELECT key, length(history) + length(spec) FROM jobs WHERE key > ? ORDER BY key LIMIT 500",
                maxBytes,
                key)
            .orElse(key);
    return JobRows.select(db, "WHERE key > ? AND key <= ? ORDER BY key", key, lastKey);
  }

  /** Returns, by key, how long ago each unfinished job was accepted. */
  static LongFunction<Duration> ages(Database db, List<JobRecord> unfinished, JournalClock clock)
      throws SQLException {
    Map<Long, Long> acceptedAt = new HashMap<>();
    db.query(
            "SELECT key, accepted_at_ms FROM jobs WHERE final_state IS NULL AND accepted_at_ms IS NOT NULL",
            row -> Map.entry(row.getLong(1), row.getLong(2)))
        .forEach(job -> acceptedAt.put(job.getKey(), job.getValue()));
    // The others came from another home, or from an older format.
    for (JobRecord job : unfinished) {
      acceptedAt.computeIfAbsent(
          job.key(),
          key ->
              clock.millis() - WallClock.elapsed(job.submittedAt(), clock.wallTime()).toMillis());
    }
    return key -> Duration.ofMillis(clock.millis() - requireNonNull(acceptedAt.get(key)));
  }

  /** Returns the newest finished jobs that match, stopping early once they pass the byte limit. */
  static JobStore.Finished finished(Database db, JobFilter filter, long maxBytes)
      throws SQLException {
    record Size(long key, long bytes) {}
    FinishedCondition condition = FinishedCondition.of(filter);
    List<Size> sizes =
        db.query(
            "SELECT key, length(history) + length(spec) FROM jobs WHERE "
                + condition.sql()
                + " ORDER BY key DESC LIMIT ?",
            row -> new Size(row.getLong(1), row.getLong(2)),
            condition.and(filter.limit() + 1));
    List<JobRecord> jobs = new ArrayList<>();
    long bytes = 0;
    for (Size size : sizes) {
      if (jobs.size() == filter.limit() || bytes >= maxBytes) {
        break;
      }
      jobs.addAll(JobRows.select(db, "WHERE key = ?", size.key()));
      bytes += size.bytes();
    }
    return new JobStore.Finished(jobs, jobs.size() < sizes.size());
  }

  static Map<String, Long> countFinished(Database db, JobFilter filter) throws SQLException {
    FinishedCondition condition = FinishedCondition.of(filter);
    return db
        .query(
            "SELECT final_state, count(*) FROM jobs WHERE "
                + condition.sql()
                + " AND rerun_as IS NULL GROUP BY final_state",
            row -> Map.entry(row.getString(1), row.getLong(2)),
            condition.and())
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  static long highestKey(Database db) throws SQLException {
    return db.number(
        "SELECT max(highest_pruned_key, coalesce((SELECT max(key) FROM jobs), 0)) FROM node");
  }
}
