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

  static List<RunStore.StoredRun> all(Database db) throws SQLException {
    return db.query(
        "SELECT home, job, dispatch, outcome FROM runs",
        row -> {
          byte[] outcome = row.getBytes(4);
          return new RunStore.StoredRun(
              new RunId(row.getString(1), row.getLong(2), row.getInt(3)),
              outcome == null ? null : Wire.read(outcome, Outcome.class));
        });
  }
}
