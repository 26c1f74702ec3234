package dev.edgewise.tables.input;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table as people save it from a spreadsheet, in memory. Titles and rows of totals are left out.
 */
public final class Sheet {
  private static final int MAX_ROWS = 100_000;
  private static final int MAX_CELLS = 3_000_000;

  private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]");

  /** A column that a table may have. */
  public interface Column {
    /**
     * Returns the titles that people give it, the usual one first. Of two that a header has, the
     * earlier wins.
     */
    List<String> titles();
  }

  private final Path file;
  private final Column key;
  private final List<? extends Column> columns;
  private final UnaryOperator<String> renaming;
  private final List<Row> rows = new ArrayList<>();
  private final Map<Column, Integer> positions = new HashMap<>();
  private final Map<Integer, NumberStyle> styles = new HashMap<>();
  private @Nullable Row header;
  private int titleRows;

  private Sheet(
      Path file, Column key, List<? extends Column> columns, UnaryOperator<String> renaming) {
    this.renaming = renaming;
    this.key = key;
    this.columns = columns;
    this.file = file;
  }

  /** The header is the first row that has the key column, which names what each row is about. */
  public static Sheet read(Path file, Column key, List<? extends Column> columns) {
    return read(file, key, columns, title -> title);
  }

  /** Looks each column up under the title that {@code renaming} gives it. */
  public static Sheet read(
      Path file, Column key, List<? extends Column> columns, UnaryOperator<String> renaming) {
    Sheet sheet = new Sheet(file, key, columns, renaming);
    CsvRows.read(file, sheet::add);
    if (sheet.header == null) {
      throw sheet.noHeader();
    }
    return sheet;
  }

  /** Drops letter case, spaces and punctuation. */
  public static String plain(String title) {
    return PUNCTUATION.matcher(title.toLowerCase(Locale.ROOT)).replaceAll("");
  }

  public Path file() {
    return file;
  }

  public Row header() {
    return requireNonNull(header);
  }

  public List<Row> rows() {
    return rows;
  }

  public boolean has(Column column) {
    return positions.containsKey(column);
  }

  public int position(Column column) {
    Integer position = positions.get(column);
    if (position == null) {
      throw header().error("the header has no column " + column.titles().get(0));
    }
    return position;
  }

  /** Returns the positions of the columns that are no {@link Column}. */
  public IntStream others() {
    return IntStream.range(0, header().fields().size())
        .filter(each -> !positions.containsValue(each));
  }

  public String title(int position) {
    return header().fields().get(position);
  }

  /** Returns the cells of a column that are not empty. */
  public List<String> filled(int position) {
    return rows.stream()
        .map(row -> row.fields().get(position))
        .filter(cell -> !cell.isEmpty())
        .toList();
  }

  /** Returns an empty text if there is no such column. */
  public String optionalText(Row row, Column column) {
    return has(column) ? row.fields().get(position(column)) : "";
  }

  public String text(Row row, Column column) {
    String text = row.fields().get(position(column));
    if (text.isEmpty()) {
      throw row.error(title(position(column)) + " is empty");
    }
    return text;
  }

  public double positive(Row row, Column column) {
    double number = number(row, position(column));
    if (number <= 0) {
      throw mistake(row, position(column), "must be above 0");
    }
    return number;
  }

  public double number(Row row, int position) {
    String cell = row.fields().get(position);
    return styles
        .computeIfAbsent(
            position,
            first ->
                NumberStyle.of(rows.stream().map(each -> each.fields().get(position)).toList()))
        .parse(cell)
        .orElseThrow(
            () ->
                mistake(
                    row,
                    position,
                    NumberStyle.isNumber(cell)
                        ? "can be read in two ways; use one decimal mark in the column, and no thousands separator"
                        : "is not a number"));
  }

  /** Returns a mistake that is reported at the header. */
  public BadInputException error(String cause) {
    return header().error(cause);
  }

  public BadInputException mistake(Row row, int position, String problem) {
    String cell = BadInputException.quote(row.fields().get(position));
    return row.error("%s %s %s".formatted(title(position), cell, problem));
  }

  private void add(Row row) {
    if (header == null) {
      lookForHeader(row);
      return;
    }
    String type = row.fields().stream().skip(position(key)).findFirst().orElse("");
    if (type.equals(text(header, key)) || isTotals(row, type)) {
      return;
    }
    row.requireFields(header.fields().size(), "the header");
    if (rows.size() == MAX_ROWS || (long) rows.size() * row.fields().size() > MAX_CELLS) {
      throw row.error(
          "a table may have at most %d rows and %d cells".formatted(MAX_ROWS, MAX_CELLS));
    }
    rows.add(row);
  }

  // A workload may be called "sum", so a row counts as totals only if it has no key of its own.
  private static boolean isTotals(Row row, String type) {
    String label = row.fields().stream().filter(field -> !field.isEmpty()).findFirst().orElse("");
    return (type.isEmpty() || type.equals(label)) && CsvRows.TOTALS.matcher(plain(label)).matches();
  }

  private void lookForHeader(Row row) {
    List<String> found = row.fields().stream().map(renaming).map(Sheet::plain).toList();
    if (key.titles().stream().map(Sheet::plain).noneMatch(found::contains)) {
      if (++titleRows > CsvRows.MAX_TITLE_ROWS) {
        throw noHeader();
      }
      return;
    }
    for (Column column : columns) {
      Optional<String> title =
          column.titles().stream().map(Sheet::plain).filter(found::contains).findFirst();
      if (title.isPresent() && Collections.frequency(found, title.get()) > 1) {
        throw row.error(
            "the header names " + row.fields().get(found.indexOf(title.get())) + " twice");
      }
      title.ifPresent(each -> positions.put(column, found.indexOf(each)));
    }
    header = new Row(file, row.line(), row.filled());
  }

  private BadInputException noHeader() {
    return BadInputException.at(
        file, 1, "expected a CSV header with the column " + key.titles().get(0));
  }
}
