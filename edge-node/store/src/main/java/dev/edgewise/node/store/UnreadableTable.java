package dev.edgewise.node.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies of the values that a journal held and could not read, for the operator to look at. */
public final class UnreadableTable {
  private static final Logger LOG = LoggerFactory.getLogger(UnreadableTable.class);

  /** A value that could not be read, by its table and column, and the name of its row. */
  @SuppressWarnings("ArrayRecordComponent") // Passed on once, never compared or changed.
  private record Entry(String origin, String name, String problem, byte @Nullable [] content) {}

  private final List<Entry> found = new ArrayList<>();

  UnreadableTable() {}

  /** Returns what is set aside in a data directory, whether or not its node runs. */
  public static List<String> namesIn(Path dataDirectory) throws IOException {
    Path file = dataDirectory.resolve(JournalFile.NAME);
    if (Files.notExists(file)) {
      return List.of();
    }
    try (Database db = Database.readOnly(file)) {
      return db.number("SELECT count(*) FROM sqlite_schema WHERE name = 'unreadable'") == 0
          ? List.of()
          : db.query("SELECT origin || ' of ' || name FROM unreadable", row -> row.getString(1));
    } catch (SQLException e) {
      throw new IOException(file + " cannot be read: " + e.getMessage(), e);
    }
  }

  /** Decodes a value, or else returns nothing and keeps it for {@link #store}. */
  <T> Optional<T> decode(
      String origin, String name, byte @Nullable [] content, Function<byte[], T> decoder) {
    try {
      return Optional.of(decoder.apply(requireNonNull(content)));
    } catch (RuntimeException e) {
      add(origin, name, e, content);
      return Optional.empty();
    }
  }

  void add(String origin, String name, Exception problem, byte @Nullable [] content) {
    found.add(new Entry(origin, name, problem.toString(), content));
  }

  /** Stores and reports what could not be decoded. */
  void store(Database db) throws SQLException {
    for (Entry entry : found) {
      // The parser's own words could quote a secret, so they stay out of the log.
      LOG.error(
          "The journal's {} of {} cannot be read; it is set aside in the table 'unreadable'",
          entry.origin(),
          entry.name());
      db.update(
          "INSERT OR REPLACE INTO unreadable VALUES (?, ?, ?, ?)",
          entry.origin(),
          entry.name(),
          entry.problem(),
          entry.content());
    }
  }
}
