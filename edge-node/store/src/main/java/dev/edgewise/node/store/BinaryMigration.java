package dev.edgewise.node.store;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.run.AttemptOutcome;
import java.io.IOException;
import java.sql.SQLException;

/**
 * The step to format 4, which keeps histories, decisions and outcomes in binary and not as JSON.
 */
final class BinaryMigration {
  private BinaryMigration() {}

  static int run(Database db) throws SQLException {
    ObjectMapper json = Codec.legacyJson();
    db.define("to_history", stored -> convert(json, stored, JobHistory.class));
    db.define("to_decision", stored -> convert(json, stored, PlacementDecision.class));
    db.define("to_outcome", stored -> convert(json, stored, AttemptOutcome.class));
    return db.update(
            "UPDATE jobs SET history = to_history(history), decision = to_decision(decision)")
        + db.update("UPDATE runs SET outcome = to_outcome(outcome)");
  }

  /** A value that cannot be read stays as it is, and is set aside when it is next read. */
  private static byte[] convert(ObjectMapper json, byte[] stored, Class<?> type) {
    try {
      return Codec.encode(json.readValue(stored, type));
    } catch (IOException | RuntimeException unreadable) {
      return stored;
    }
  }
}
