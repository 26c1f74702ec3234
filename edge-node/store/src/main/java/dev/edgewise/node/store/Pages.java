package dev.edgewise.node.store;

import java.sql.SQLException;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Cuts a table's rows into pages by their size. */
final class Pages {
  private Pages() {}

  /**
   * Returns the key at which a page ends, given a query for the keys and sizes of the next rows.
   */
  static OptionalLong lastKey(
      Database db, String sql, long maxBytes, @Nullable Object... parameters) throws SQLException {
    record Size(long key, long bytes) {}
    OptionalLong last = OptionalLong.empty();
    long bytes = 0;
    for (Size size : db.query(sql, row -> new Size(row.getLong(1), row.getLong(2)), parameters)) {
      if (bytes < maxBytes) {
        last = OptionalLong.of(size.key());
        bytes += size.bytes();
      }
    }
    return last;
  }
}
