package dev.edgewise.node.store;

import dev.edgewise.node.model.journal.CopyRow;
import dev.edgewise.node.model.journal.JournalRecord;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The copies of other homes' jobs that this node holds as their standby. */
final class CopyTable {
  private static final int PAGE_ROWS = 1_500;
  private static final long PAGE_BYTES = 1 << 20;

  /** About what a row takes beyond its value. */
  private static final int ROW_BYTES = 64;

  private CopyTable() {}

  /** Has the connection keep count of their bytes, which are no part of this home's retention. */
  static void keepCount(Database db) throws SQLException {
    db.script(
        """
        CREATE TEMP TABLE copied AS SELECT coalesce(sum(length(value) + %1$d), 0) AS bytes FROM copies;
        CREATE TEMP TRIGGER row_changes AFTER UPDATE ON copies
          BEGIN UPDATE copied SET bytes = bytes + length(new.value) - length(old.value); END;
        CREATE TEMP TRIGGER row_goes AFTER DELETE ON copies
          BEGIN UPDATE copied SET bytes = bytes - length(old.value) - %1$d; END;
        """
            .formatted(ROW_BYTES));
  }

  /** Returns about how much of the file they take. */
  static long bytes(Database db) throws SQLException {
    return db.number("SELECT bytes FROM copied");
  }

  /** Sets each row, or erases it if it has no value. */
  static void write(Database db, long number, Collection<CopyRow> rows) throws SQLException {
    // New rows are counted here, since a trigger would double the cost of the commonest write.
    long addedBytes = 0;
    for (CopyRow row : rows) {
      byte[] value = row.value();
      if (value == null) {
        delete(db, number, row);
      } else if (insertIfAbsent(db, number, row)) {
        addedBytes += value.length + ROW_BYTES;
      } else {
        db.update(
            "UPDATE copies SET value = ? WHERE number = ? AND key = ? AND part = ?",
            value,
            number,
            row.key(),
            row.part());
      }
    }
    if (addedBytes > 0) {
      db.update("UPDATE copied SET bytes = bytes + ?", addedBytes);
    }
  }

  private static boolean insertIfAbsent(Database db, long number, CopyRow row) throws SQLException {
    String sql = "INSERT OR IGNORE INTO copies VALUES (?, ?, ?, ?)";
    return db.update(sql, number, row.key(), row.part(), row.value()) > 0;
  }

  private static int delete(Database db, long number, CopyRow row) throws SQLException {
    return row.part().isEmpty()
        ? db.update("DELETE FROM copies WHERE number = ? AND key = ?", number, row.key())
        : db.update(
            "DELETE FROM copies WHERE number = ? AND key = ? AND part = ?",
            number,
            row.key(),
            row.part());
  }

  static int erase(Database db, JournalRecord.EraseCopy erasure) throws SQLException {
    return db.update(
        "DELETE FROM copies WHERE number = ? AND key <= ?", erasure.number(), erasure.lastKey());
  }

  /**
   * Returns the next rows after a key: those of one part, or with null of all. A page never ends
   * within a key, so it may pass its limits. It is empty at the end of the copy.
   */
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
