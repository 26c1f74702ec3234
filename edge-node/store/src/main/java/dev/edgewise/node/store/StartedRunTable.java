package dev.edgewise.node.store;

import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.RunId;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The runs that this node started and their homes have yet to release. */
final class StartedRunTable {
  private StartedRunTable() {}

  static int put(Database db, RunId run, @Nullable AttemptOutcome outcome) throws SQLException {
    return db.update(
        "INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?)",
        run.home(),
        run.job(),
        run.dispatch(),
        outcome == null ? null : Codec.encode(outcome),
        run.epoch());
  }

  static int delete(Database db, RunId run) throws SQLException {
    return db.update(
        "DELETE FROM runs WHERE home = ? AND job = ? AND dispatch = ? AND epoch = ?",
        run.home(),
        run.job(),
        run.dispatch(),
        run.epoch());
  }

  /** A run whose outcome cannot be read has none, so it counts as lost and never starts again. */
  static List<JournalRecord.PutRun> all(Database db) throws SQLException {
    UnreadableTable unreadable = new UnreadableTable();
    List<JournalRecord.PutRun> runs =
        db.query(
            "SELECT home, job, dispatch, outcome, epoch FROM runs",
            row -> {
              RunId run =
                  new RunId(row.getString(1), row.getLong(2), row.getInt(3), row.getLong(5));
              byte[] outcome = row.getBytes(4);
              return new JournalRecord.PutRun(
                  run,
                  outcome == null
                      ? null
                      : unreadable
                          .decode(
                              "outcome",
                              "run " + run,
                              outcome,
                              bytes -> Codec.decode(bytes, AttemptOutcome.class))
                          .orElse(null));
            });
    unreadable.store(db);
    return runs;
  }
}
