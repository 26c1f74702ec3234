package dev.edgewise.node.store;

import dev.edgewise.api.ByteSize;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.journal.RetentionHold;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * How much of its finished jobs a home keeps. Past any of the three, the oldest go first. While
 * most of them are tasks, only those make room, so that an array cannot push out all else.
 */
public record Retention(Duration age, int jobs, ByteSize bytes) {
  static final int MAX_PER_STEP = 4_000;
  private static final String NOT_NEEDED =
      "NOT EXISTS (SELECT 1 FROM needed WHERE needed.tenant = jobs.tenant AND needed.id = jobs.id)";

  public Retention {
    if (jobs < 1) {
      throw new IllegalArgumentException("retention.jobs must be at least 1");
    }
  }

  /**
   * Has the connection keep count of the finished jobs, as counting them reads the whole index, and
   * note those that unfinished jobs wait for.
   */
  static void keepCount(Database db) throws SQLException {
    db.script(
        """
        CREATE TEMP TABLE finished AS
          SELECT count(*) AS jobs, count(array_id) AS tasks, 0 AS needed FROM jobs WHERE ended_at_ms IS NOT NULL;
        CREATE TEMP TABLE needed (
          waiter INTEGER, tenant TEXT, id TEXT, PRIMARY KEY (waiter, id)) WITHOUT ROWID;
        CREATE INDEX temp.needed_by_id ON needed (tenant, id);
        CREATE TEMP TRIGGER job_ends AFTER UPDATE OF ended_at_ms ON jobs
          WHEN old.ended_at_ms IS NULL AND new.ended_at_ms IS NOT NULL
          BEGIN
            UPDATE finished SET jobs = jobs + 1, tasks = tasks + (old.array_id IS NOT NULL),
              needed = needed + EXISTS (SELECT 1 FROM needed WHERE tenant = old.tenant AND id = old.id);
            DELETE FROM needed WHERE waiter = old.key;
          END;
        CREATE TEMP TRIGGER job_comes_ended AFTER INSERT ON jobs WHEN new.ended_at_ms IS NOT NULL
        BEGIN
          UPDATE finished SET jobs = jobs + 1, tasks = tasks + (new.array_id IS NOT NULL),
            needed = needed + EXISTS (SELECT 1 FROM needed WHERE tenant = new.tenant AND id = new.id);
        END;
        CREATE TEMP TRIGGER job_goes AFTER DELETE ON jobs WHEN old.ended_at_ms IS NOT NULL
          BEGIN
            UPDATE finished SET jobs = jobs - 1, tasks = tasks - (old.array_id IS NOT NULL),
              needed = needed - EXISTS (SELECT 1 FROM needed WHERE tenant = old.tenant AND id = old.id);
          END;
        CREATE TEMP TRIGGER need_begins AFTER INSERT ON needed
          WHEN NOT EXISTS (SELECT 1 FROM needed WHERE tenant = new.tenant AND id = new.id AND waiter <> new.waiter)
            AND EXISTS (SELECT 1 FROM jobs WHERE tenant = new.tenant AND id = new.id AND ended_at_ms IS NOT NULL)
          BEGIN UPDATE finished SET needed = needed + 1; END;
        CREATE TEMP TRIGGER need_ends AFTER DELETE ON needed
          WHEN NOT EXISTS (SELECT 1 FROM needed WHERE tenant = old.tenant AND id = old.id)
            AND EXISTS (SELECT 1 FROM jobs WHERE tenant = old.tenant AND id = old.id AND ended_at_ms IS NOT NULL)
          BEGIN UPDATE finished SET needed = needed - 1; END;
        """);
  }

  /** Keeps the jobs that an unfinished one waits for, and their later runs, until it has ended. */
  static void keepPrerequisites(Database db, JobRecord job) throws SQLException {
    if (job.isBlocked()) {
      for (String id : job.spec().prerequisites()) {
        db.update(
            "WITH RECURSIVE runs (id) AS (VALUES (?) UNION SELECT rerun_as FROM runs JOIN jobs USING (id) WHERE tenant = ? AND rerun_as IS NOT NULL)"
                + " INSERT OR IGNORE INTO needed SELECT ?, ?, id FROM runs",
            id,
            job.tenant(),
            job.key(),
            job.tenant());
      }
    }
  }

  /** Returns how many jobs one step should delete, few enough not to hold up the writes. */
  int excess(Database db, JournalClock clock) throws SQLException {
    if (db.hasRows("SELECT 1 FROM notes WHERE topic = ?", RetentionHold.TOPIC.name())) {
      return 0;
    }
    long finished = db.number("SELECT jobs FROM finished");
    long expired =
        db.number(
            "SELECT count(*) FROM jobs WHERE ended_at_ms < ? AND " + NOT_NEEDED,
            clock.millis() - age.toMillis());
    long used =
        (db.number("PRAGMA page_count") - db.number("PRAGMA freelist_count"))
                * db.number("PRAGMA page_size")
            - CopyTable.bytes(db);
    long tooLarge =
        (long) Math.ceil((double) finished * Math.max(0, used - bytes.bytes()) / Math.max(1, used));
    // Those that are needed do not count, or they could push out every job as soon as it ended.
    long tooMany = finished - jobs - db.number("SELECT needed FROM finished");
    return (int) Math.min(MAX_PER_STEP, Math.max(Math.max(tooMany, expired), tooLarge));
  }

  /** Deletes the excess, gives its pages back to the file system, and returns its keys. */
  List<Long> prune(Database db, JournalClock clock) throws SQLException {
    int count = excess(db, clock);
    if (count <= 0) {
      return List.of();
    }
    db.update("UPDATE node SET highest_pruned_key = ?", JobTable.highestKey(db));
    List<Long> deleted =
        new ArrayList<>(
            deleteOldest(db, "ended_at_ms < ?", clock.millis() - age.toMillis(), count));
    long tasksPastHalf = db.number("SELECT 2 * tasks - jobs FROM finished");
    deleted.addAll(
        deleteOldest(
            db,
            "array_id IS NOT NULL AND ended_at_ms < ?",
            Long.MAX_VALUE,
            Math.min(count - deleted.size(), tasksPastHalf)));
    deleted.addAll(deleteOldest(db, "ended_at_ms < ?", Long.MAX_VALUE, count - deleted.size()));
    db.script("PRAGMA incremental_vacuum");
    return deleted;
  }

  private static List<Long> deleteOldest(Database db, String condition, long before, long count)
      throws SQLException {
    return count <= 0
        ? List.of()
        : db.query(
            "DELETE FROM jobs WHERE key IN (SELECT key FROM jobs WHERE ended_at_ms IS NOT NULL AND "
                + condition
                + " AND "
                + NOT_NEEDED
                + " ORDER BY ended_at_ms LIMIT ?) RETURNING key",
            row -> row.getLong(1),
            before,
            count);
  }
}
