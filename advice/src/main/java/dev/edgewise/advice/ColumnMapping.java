package dev.edgewise.advice;

import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Choices;
import dev.edgewise.tables.input.Sheet;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What {@code --column TITLE=NAME} says of the columns of the runs, prices and candidates. */
public final class ColumnMapping {
  /** The name for a column that is no {@link Column}, whatever it looks like. */
  static final String OTHER = "other";

  private final Map<String, String> namesByPlainTitle = new HashMap<>();
  private final Map<String, String> unusedByPlainTitle = new LinkedHashMap<>();

  public ColumnMapping(List<String> pairs) {
    List<String> names = new ArrayList<>(Stream.of(Column.values()).map(Column::title).toList());
    names.add(OTHER);
    for (String pair : pairs) {
      int equals = pair.lastIndexOf('=');
      if (equals < 1) {
        throw new BadInputException(
            "--column takes TITLE=NAME, like servers=nodes, not " + BadInputException.quote(pair));
      }
      String title = pair.substring(0, equals);
      String name = Choices.named("column name", pair.substring(equals + 1), names, each -> each);
      if (namesByPlainTitle.put(Sheet.plain(title), name) != null) {
        throw new BadInputException("--column names " + BadInputException.quote(title) + " twice");
      }
      unusedByPlainTitle.put(Sheet.plain(title), title);
    }
  }

  Sheet read(Path file) {
    Sheet sheet =
        Sheet.read(
            file,
            Column.VM_TYPE,
            List.of(Column.values()),
            title -> namesByPlainTitle.getOrDefault(Sheet.plain(title), title));
    sheet.header().fields().forEach(title -> unusedByPlainTitle.remove(Sheet.plain(title)));
    return sheet;
  }

  boolean names(String title) {
    return namesByPlainTitle.containsKey(Sheet.plain(title));
  }

  /** Fails if a title was in none of the files that have been read. */
  public void checkAllUsed() {
    if (!unusedByPlainTitle.isEmpty()) {
      throw new BadInputException(
          "--column: no file has the column " + String.join(", ", unusedByPlainTitle.values()));
    }
  }
}
