package dev.edgewise.node.store;

import dev.edgewise.api.ByteSize;
import java.sql.SQLException;
import java.time.Duration;

/** How much of its finished jobs a home keeps. Past any of the three, the oldest go first. */
public record Retention(Duration age, int jobs, ByteSize bytes) {
  private static final int MAX_PER_STEP = 2_000;

  public Retention {
    if (jobs < 1) {
      throw new IllegalArgumentException("retention.jobs must be at least 1");
    }
  }

  /** Has the connection keep count of the finished jobs, as counting them reads the whole index. */
  static void keepCount(Database db) throws SQLException {
    db.script(
        """
        CREATE TEMP TABLE finished AS
          SELECT count(*) AS jobs FROM jobs WHERE ended_at_ms IS NOT NULL;
        CREATE TEMP TRIGGER job_ends AFTER UPDATE OF ended_at_ms ON jobs
          WHEN (old.ended_at_ms IS NULL) <> (new.ended_at_ms IS NULL)
          BEGIN UPDATE finished SET jobs = jobs + iif(old.ended_at_ms IS NULL, 1, -1); END;
        CREATE TEMP TRIGGER job_goes AFTER DELETE ON jobs WHEN old.ended_at_ms IS NOT NULL
          BEGIN UPDATE finished SET jobs = jobs - 1; END;
        """);
  }

  /** Returns how many jobs one step should delete, few enough not to hold up the writes. */
  int excess(Database db, JournalClock clock) throws SQLException {
    long finished = db.number("SELECT jobs FROM finished");
    long expired =
        db.query(
                "SELECT count(*) FROM jobs WHERE ended_at_ms < ?",
                row -> row.getLong(1),
                clock.millis() - age.toMillis())
            .get(0);
    long used =
        (db.number("PRAGMA page_count") - db.number("PRAGMA freelist_count"))
            * db.number("PRAGMA page_size");
    long tooLarge = (long) Math.ceil((double) finished * Math.max(0, used - bytes.bytes()) / used);
    return (int) Math.min(MAX_PER_STEP, Math.max(Math.max(finished - jobs, expired), tooLarge));
  }

  /** Deletes the jobs that finished first, and gives their pages back to the file system. */
  static int prune(Database db, int count) throws SQLException {
    db.update("UPDATE node SET highest_pruned_key = ?", JobTable.highestKey(db));
    int deleted =
        db.update(
            "DELETE FROM jobs WHERE key IN (SELECT key FROM jobs WHERE ended_at_ms IS NOT NULL ORDER BY ended_at_ms LIMIT ?)",
            count);
    db.script("PRAGMA incremental_vacuum");
    return deleted;
  }
}
