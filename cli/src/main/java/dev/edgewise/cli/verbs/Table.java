package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.Durations;
import dev.edgewise.loadtests.output.SafeText;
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
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      for (int column = 0; column < widths.length; column++) {
        widths[column] = Math.max(widths[column], row.get(column).length());
      }
    }
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < widths.length - 1; column++) {
        line.append(row.get(column))
            .append(" ".repeat(widths[column] - row.get(column).length() + 2));
      }
      terminal.line(line.append(row.get(widths.length - 1)).toString().stripTrailing());
    }
  }

  private static String text(@Nullable Object cell) {
    if (cell instanceof Duration duration) {
      return Durations.approximate(duration);
    }
    return cell == null ? "-" : SafeText.forTerminal(cell.toString());
  }
}
