package dev.edgewise.node.store;

import dev.edgewise.node.model.journal.CopyRow;
import dev.edgewise.node.model.journal.JournalRecord;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The copies of other homes' jobs that this node holds as their standby. */
final class CopyTable {
  private static final int PAGE_ROWS = 1_500;
  private static final long PAGE_BYTES = 1 << 20;

  private CopyTable() {}

  /** Has the connection keep count of their bytes, which are no part of this home's retention. */
  static void keepCount(Database db) throws SQLException {
    db.script(
        """
        CREATE TEMP TABLE copied AS SELECT coalesce(sum(length(value) + 64), 0) AS bytes FROM copies;
        CREATE TEMP TRIGGER row_comes AFTER INSERT ON copies
          BEGIN UPDATE copied SET bytes = bytes + length(new.value) + 64; END;
        CREATE TEMP TRIGGER row_changes AFTER UPDATE ON copies
          BEGIN UPDATE copied SET bytes = bytes + length(new.value) - length(old.value); END;
        CREATE TEMP TRIGGER row_goes AFTER DELETE ON copies
          BEGIN UPDATE copied SET bytes = bytes - length(old.value) - 64; END;
        """);
  }

  /** Returns about how much of the file they take. */
  static long bytes(Database db) throws SQLException {
    return db.number("SELECT bytes FROM copied");
  }

  static void write(Database db, long number, CopyRow row) throws SQLException {
    if (row.value() != null) {
      db.update(
          "INSERT INTO copies VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value",
          number,
          row.key(),
          row.part(),
          row.value());
    } else if (row.part().isEmpty()) {
      db.update("DELETE FROM copies WHERE number = ? AND key = ?", number, row.key());
    } else {
      db.update(
          "DELETE FROM copies WHERE number = ? AND key = ? AND part = ?",
          number,
          row.key(),
          row.part());
    }
  }

  static int erase(Database db, JournalRecord.EraseCopy erasure) throws SQLException {
    return db.update(
        "DELETE FROM copies WHERE number = ? AND key <= ?", erasure.number(), erasure.lastKey());
  }

  static List<CopyRow> page(Database db, long number, long afterKey, @Nullable String part)
      throws SQLException {
    String rows = " FROM copies WHERE number = ? AND key > ? AND part = coalesce(?, part)";
    long lastKey =
        Pages.lastKey(
                db,
                "SELECT key, length(value)" + rows + " ORDER BY key LIMIT " + PAGE_ROWS,
                PAGE_BYTES,
                number,
                afterKey,
                part)
            .orElse(afterKey);
    return db.query(
        "SELECT key, part, value" + rows + " AND key <= ? ORDER BY key",
        row -> new CopyRow(row.getLong(1), row.getString(2), row.getBytes(3)),
        number,
        afterKey,
        part,
        lastKey);
  }
}
