package dev.edgewise.tables.output;

import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A table for a terminal, described column by column. A missing value shows as a dash. */
public final class TextTable<T> {
  private final List<T> rows;
  private final boolean figures;
  private final List<List<String>> cells = new ArrayList<>();

  private TextTable(List<T> rows, boolean figures) {
    this.rows = rows;
    this.figures = figures;
    for (int line = 0; line <= rows.size(); line++) {
      cells.add(new ArrayList<>());
    }
  }

  /**
   * Starts a table of names in the first column, and right-aligned figures in the others. Whole
   * numbers and decimals have their thousands grouped.
   */
  public static <T> TextTable<T> ofFigures(List<T> rows) {
    return new TextTable<>(rows, true);
  }

  /** Starts a left-aligned table of plain values, which scripts can split on spaces. */
  public static <T> TextTable<T> of(List<T> rows) {
    return new TextTable<>(rows, false);
  }

  public TextTable<T> column(String title, Function<T, @Nullable Object> value) {
    cells.get(0).add(SafeText.forTerminal(title));
    for (int row = 0; row < rows.size(); row++) {
      cells.get(row + 1).add(SafeText.forTerminal(text(value.apply(rows.get(row)))));
    }
    return this;
  }

  public boolean isEmpty() {
    return rows.isEmpty();
  }

  public void print(PrintWriter out) {
    Columns.layOut(cells, figures).forEach(out::println);
  }

  private String text(@Nullable Object value) {
    if (figures && (value instanceof Long || value instanceof Integer)) {
      return Figures.of(((Number) value).longValue());
    }
    return figures && value instanceof BigDecimal number
        ? Figures.of(number)
        : Objects.toString(value, "-");
  }
}
