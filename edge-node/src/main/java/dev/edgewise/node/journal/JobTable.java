package dev.edgewise.node.journal;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.home.Decision;
import dev.edgewise.node.home.History;
import dev.edgewise.node.home.JobRecord;
import dev.edgewise.node.home.Stage;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The jobs whose home this node is. */
final class JobTable {
  private static final String SELECT = "SELECT key, tenant, spec, submitted_at, history FROM jobs ";

  private JobTable() {}

  static int insert(Database db, JobRecord job, Decision decision) throws SQLException {
    return db.update(
        "INSERT INTO jobs (key, tenant, id, submitted_at, history, spec, decision) VALUES (?, ?, ?, ?, ?, ?, ?)",
        job.key(),
        job.tenant(),
        job.id(),
        job.submittedAt().toString(),
        Wire.bytes(job.history()),
        Wire.bytes(job.spec()),
        Wire.bytes(decision));
  }

  static int update(Database db, JobRecord job, @Nullable Decision decision) throws SQLException {
    Stage.Ended ended = job.history().stage() instanceof Stage.Ended stage ? stage : null;
    return db.update(
        "UPDATE jobs SET history = ?, final_state = ?, ended_at_ms = ?, decision = coalesce(?, decision) WHERE key = ?",
        Wire.bytes(job.history()),
        ended == null ? null : ended.outcome().state().label(),
        ended == null ? null : ended.at().toEpochMilli(),
        decision == null ? null : Wire.bytes(decision),
        job.key());
  }

  static int delete(Database db, List<JobRecord> jobs) throws SQLException {
    db.update("UPDATE node SET highest_pruned_key = ?", highestKey(db));
    for (JobRecord job : jobs) {
      db.update("DELETE FROM jobs WHERE key = ?", job.key());
    }
    return jobs.size();
  }

  static Optional<JobRecord> find(Database db, String tenant, String id) throws SQLException {
    return db.query(SELECT + "WHERE tenant = ? AND id = ?", JobTable::read, tenant, id).stream()
        .findFirst();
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

  static Optional<Decision> decision(Database db, long key) throws SQLException {
    return db
        .query(
            "SELECT decision FROM jobs WHERE key = ? AND decision IS NOT NULL",
            row -> Wire.read(row.getBytes(1), Decision.class),
            key)
        .stream()
        .findFirst();
  }

  static List<JobRecord> unfinished(Database db) throws SQLException {
    return db.query(SELECT + "WHERE final_state IS NULL ORDER BY key", JobTable::read);
  }

  /** Returns the newest finished jobs that match, stopping early once they pass the byte limit. */
  static Journal.Finished finished(Database db, JobFilter filter, long maxBytes)
      throws SQLException {
    record Size(long key, long bytes) {}
    List<Size> sizes =
        db.query(
            "SELECT key, length(history) + length(spec) FROM jobs WHERE key < ? AND +tenant = coalesce(?, tenant)"
                + " AND final_state = coalesce(?, final_state) ORDER BY key DESC LIMIT ?",
            row -> new Size(row.getLong(1), row.getLong(2)),
            filter.beforeKey(),
            filter.tenant(),
            filter.state() == null ? null : filter.state().label(),
            filter.limit() + 1);
    List<JobRecord> jobs = new ArrayList<>();
    long bytes = 0;
    for (Size size : sizes) {
      if (jobs.size() == filter.limit() || bytes >= maxBytes) {
        break;
      }
      jobs.addAll(db.query(SELECT + "WHERE key = ?", JobTable::read, size.key()));
      bytes += size.bytes();
    }
    return new Journal.Finished(jobs, jobs.size() < sizes.size());
  }

  static long highestKey(Database db) throws SQLException {
    return db.number(
        "SELECT max(highest_pruned_key, coalesce((SELECT max(key) FROM jobs), 0)) FROM node");
  }

  private static JobRecord read(ResultSet row) throws SQLException {
    return new JobRecord(
        row.getLong(1),
        row.getString(2),
        Wire.read(row.getBytes(3), JobSpec.class),
        Instant.parse(row.getString(4)),
        Wire.read(row.getBytes(5), History.class));
  }
}
