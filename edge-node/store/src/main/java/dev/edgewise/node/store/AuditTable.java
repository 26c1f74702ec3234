package dev.edgewise.node.store;

import dev.edgewise.api.internal.AuditEntry;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.model.audit.AuditQueries;
import dev.edgewise.node.support.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.sqlite.SQLiteErrorCode;

/** The audit trail's file. It belongs to one thread at a time. */
final class AuditTable implements AutoCloseable {
  /** So that what is said of the {@code journal.*} files holds for it too. */
  static final String NAME = "journal.audit.db";

  /* A lane holds the entries of one action, either this node's or those that it inherited. Each
   * lane keeps those that were written last, whatever the clock said. */
  private static final List<Database.Task<?>> STEPS =
      List.of(
          JournalSchema.script(
              """
              CREATE TABLE entries (
                number INTEGER PRIMARY KEY,
                lane TEXT NOT NULL,
                at_ms INTEGER NOT NULL,
                id TEXT NOT NULL,
                action TEXT NOT NULL,
                tenant TEXT,
                entry BLOB NOT NULL,
                UNIQUE (at_ms, id));
              CREATE INDEX entries_by_lane ON entries (lane);
              """));

  private final Database db;
  private final AuditFile.Limits limits;
  private final Map<String, Long> laneSizes = new HashMap<>();

  AuditTable(Path file, AuditFile.Limits limits) throws SQLException, IOException {
    if (Files.notExists(file)) {
      LocalFiles.createPrivateFile(file);
    }
    this.limits = limits;
    db = new Database(file);
    try {
      db.script("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 4194304");
      Optional<String> damage = db.findDamage();
      if (damage.isPresent()) {
        throw new SQLException(damage.get(), null, SQLiteErrorCode.SQLITE_CORRUPT.code);
      }
      JournalSchema.migrate(db, file, STEPS);
    } catch (SQLException | RuntimeException failure) {
      db.close();
      throw failure;
    }
  }

  /**
   * Adds those that it does not have. Without a sync they outlast the process, but no power cut.
   */
  void add(List<AuditEntry> entries, boolean inherited, boolean sync) throws SQLException {
    db.script("PRAGMA synchronous = " + (sync ? "FULL" : "NORMAL"));
    Map<String, List<AuditEntry>> byAction =
        entries.stream().collect(Collectors.groupingBy(AuditEntry::action));
    try {
      db.atomically(
          same -> {
            for (Map.Entry<String, List<AuditEntry>> group : byAction.entrySet()) {
              String action = group.getKey();
              addTo(
                  inherited ? "inherited " + action : action, group.getValue(), limits.of(action));
            }
            return true;
          });
    } catch (SQLException failure) {
      laneSizes.clear();
      throw failure;
    }
  }

  List<AuditEntry> read(AuditQueries.Read filter) throws SQLException {
    return db.query(
        """
        SELECT entry FROM entries
          WHERE at_ms >= ?1 AND (at_ms, id) < (?2, ?3) AND (?4 IS NULL OR tenant = ?4)
            AND (?5 = '[]' OR action IN (SELECT value FROM json_each(?5)))
          ORDER BY at_ms DESC, id DESC LIMIT ?6
        """,
        row -> Wire.read(row.getBytes(1), AuditEntry.class),
        filter.sinceMillis(),
        filter.before().atMillis(),
        filter.before().id(),
        filter.tenant(),
        Wire.tree(filter.actions()).toString(),
        filter.limit());
  }

  AuditFile.Portion after(long number, int limit) throws SQLException {
    List<Map.Entry<Long, AuditEntry>> rows =
        db.query(
            "SELECT number, entry FROM entries WHERE number > ? ORDER BY number LIMIT ?",
            row -> Map.entry(row.getLong(1), Wire.read(row.getBytes(2), AuditEntry.class)),
            number,
            limit);
    return new AuditFile.Portion(
        rows.stream().map(Map.Entry::getValue).toList(),
        rows.isEmpty() ? number : rows.get(rows.size() - 1).getKey());
  }

  /** Makes it usable again after a statement has failed. */
  void reset() {
    db.discardStatements();
  }

  private void addTo(String lane, List<AuditEntry> entries, int limit) throws SQLException {
    Long known = laneSizes.get(lane);
    long size =
        known != null ? known : db.number("SELECT count(*) FROM entries WHERE lane = ?", lane);
    for (AuditEntry entry : entries) {
      size +=
          db.update(
              "INSERT OR IGNORE INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?)",
              lane,
              entry.at().toEpochMilli(),
              entry.id(),
              entry.action(),
              entry.tenant(),
              Wire.bytes(entry));
    }
    if (size > limit) {
      size -=
          db.update(
              "DELETE FROM entries WHERE number IN (SELECT number FROM entries WHERE lane = ? ORDER BY number LIMIT ?)",
              lane,
              size - limit);
    }
    laneSizes.put(lane, size);
  }

  @Override
  public void close() throws SQLException {
    db.close();
  }
}
