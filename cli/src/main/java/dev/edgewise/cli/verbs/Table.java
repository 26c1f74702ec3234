package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.tables.output.Columns;
import dev.edgewise.tables.output.SafeText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows in aligned columns. An absent value shows as a dash, so that scripts can split on spaces.
 */
final class Table {
  private final List<List<String>> rows = new ArrayList<>();

  Table row(@Nullable Object... cells) {
    List<String> row = new ArrayList<>();
    for (Object cell : cells) {
      row.add(text(cell));
    }
    rows.add(row);
    return this;
  }

  /** Adds a name and its value, if there is one. */
  Table field(String name, @Nullable Object value) {
    return value == null ? this : row(name, value);
  }

  void print(Terminal terminal) {
    Columns.layOut(rows, false).forEach(terminal::line);
  }

  private static String text(@Nullable Object cell) {
    if (cell instanceof Duration duration) {
      return Durations.approximate(duration);
    }
    return cell == null ? "-" : SafeText.forTerminal(cell.toString());
  }
}
