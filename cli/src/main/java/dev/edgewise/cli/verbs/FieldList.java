package dev.edgewise.cli.verbs;

import dev.edgewise.tables.output.Columns;
import dev.edgewise.tables.output.SafeText;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Names with their values, one to a line. */
final class FieldList {
  private final List<List<String>> rows = new ArrayList<>();

  /** Adds a name and its value, if there is one. */
  FieldList field(String name, @Nullable Object value) {
    if (value != null) {
      rows.add(List.of(name, SafeText.forTerminal(value.toString())));
    }
    return this;
  }

  void print(Terminal terminal) {
    Columns.layOut(rows, false).forEach(terminal::line);
  }
}
