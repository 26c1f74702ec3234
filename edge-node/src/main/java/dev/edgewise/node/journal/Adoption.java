package dev.edgewise.node.journal;

import dev.edgewise.node.home.Decision;
import dev.edgewise.node.home.JobRecord;
import dev.edgewise.node.home.Stage;
import dev.edgewise.node.protocol.WallClock;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Stores the finished jobs of a node that is leaving. */
final class Adoption {
  private Adoption() {}

  static int insertAll(Database db, String from, List<JobRecord> jobs) throws SQLException {
    for (JobRecord offered : jobs) {
      insert(db, from, offered.arrivingFrom(from));
    }
    return jobs.size();
  }

  private static void insert(Database db, String from, JobRecord job) throws SQLException {
    Optional<JobRecord> namesake = JobTable.find(db, job.tenant(), job.id());
    if (namesake.isEmpty() || job.returnsTo(namesake.get())) {
      // Its own key keeps its place in lists; new jobs take higher keys only.
      long key = job.key();
      while (!db.query("SELECT 1 FROM jobs WHERE key = ?", row -> true, key).isEmpty()) {
        key--;
      }
      JobRecord placed = job.withKey(key);
      JobTable.insert(db, placed, Decision.UNKNOWN);
      JobTable.update(db, placed, null);
      backdate(db, placed);
    } else if (!namesake.get().isSameJobAs(job)) {
      insert(db, from, job.renamedFor(from));
    } else if (job.isLaterThan(namesake.get())) {
      // A restart cut its first hand-over short, and left a copy here.
      JobTable.update(db, job.withKey(namesake.get().key()), null);
    }
  }

  /** Keeps its place in retention, or an heir would drop its own newest jobs first. */
  private static void backdate(Database db, JobRecord job) throws SQLException {
    if (job.history().stage() instanceof Stage.Ended ended) {
      Instant now = Instant.ofEpochMilli(db.number("SELECT wall_ms FROM node"));
      db.update(
          "UPDATE jobs SET ended_at_ms = ended_at_ms - ? WHERE key = ?",
          WallClock.elapsed(ended.at(), now).toMillis(),
          job.key());
    }
  }
}
