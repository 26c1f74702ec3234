package dev.edgewise.node.journal;

import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.protocol.Outcome;
import dev.edgewise.node.protocol.RunId;
import dev.edgewise.node.worker.RunStore;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The runs that this node started and their homes have yet to release. */
final class RunTable {
  private RunTable() {}

  static int put(Database db, RunId run, @Nullable Outcome outcome) throws SQLException {
    return db.update(
        "INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?)",
        run.home(),
        run.job(),
        run.dispatch(),
        outcome == null ? null : Wire.bytes(outcome));
  }

  static int delete(Database db, RunId run) throws SQLException {
    return db.update(
        "DELETE FROM runs WHERE home = ? AND job = ? AND dispatch = ?",
        run.home(),
        run.job(),
        run.dispatch());
  }

  /** A run whose outcome cannot be read has none, so it counts as lost and never starts again. */
  static List<RunStore.StoredRun> all(Database db) throws SQLException {
    UnreadableTable unreadable = new UnreadableTable();
    List<RunStore.StoredRun> runs =
        db.query(
            "SELECT home, job, dispatch, outcome FROM runs",
            row -> {
              RunId run = new RunId(row.getString(1), row.getLong(2), row.getInt(3));
              byte[] outcome = row.getBytes(4);
              return new RunStore.StoredRun(
                  run,
                  outcome == null
                      ? null
                      : unreadable
                          .decode(
                              "outcome",
                              "run " + run,
                              outcome,
                              json -> Wire.read(json, Outcome.class))
                          .orElse(null));
            });
    unreadable.store(db);
    return runs;
  }
}
