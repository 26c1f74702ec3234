package dev.edgewise.loadtests.series;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.CsvRows;
import dev.edgewise.tables.input.Row;
import dev.edgewise.tables.input.Sheet;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one column of a table whose rows are in time order: the column asked for, else the one
 * named {@code value}, else the only one, else the second of two.
 */
public final class CsvSeriesReader {
  private static final Pattern NUMERIC = Pattern.compile("[-+\u2212]?[.,]?\\d[\\d.,eE+-]*\\s?%?");
  private static final Pattern DIGITS = Pattern.compile("\\d{1,18}");
  private static final Pattern ISO_DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d([T ]\\d\\d:.*)?");

  private static final Pattern TOTALS =
      Pattern.compile("(?i)((grand|sub) ?)?(totals?|sum|average|mean):?");

  private final Series.Builder series;
  private final @Nullable String wanted;
  private Row header;
  private int titleRows;
  private int column = -1;
  private int width;
  private String latestTime = "";

  private CsvSeriesReader(Path file, @Nullable String wanted) {
    this.series = new Series.Builder(file);
    this.wanted = wanted;
    this.header = new Row(file, 0, List.of());
  }

  public static Series read(Path file, @Nullable String column) {
    CsvSeriesReader reader = new CsvSeriesReader(file, column);
    CsvRows.read(file, reader::readRow);
    if (reader.column < 0) {
      throw new BadInputException(file + ": " + reader.noColumn());
    }
    return reader.series.build();
  }

  private void readRow(Row row) {
    if (column < 0) {
      lookForColumn(row);
    }
    if (column >= 0 && !row.fields().equals(header.fields())) {
      readSample(row);
    }
  }

  private void lookForColumn(Row row) {
    List<String> names = row.fields().stream().map(Sheet::plain).toList();
    String name = Sheet.plain(requireNonNullElse(wanted, "value"));
    width = row.filled().size();
    if (names.contains(name)) {
      if (Collections.frequency(names, name) > 1) {
        throw row.error("the header names " + BadInputException.quote(name) + " twice");
      }
      header = row;
      column = names.indexOf(name);
    } else if (wanted == null && row.fields().stream().anyMatch(NUMERIC.asMatchPredicate())) {
      width = Math.max(width, header.filled().size());
      checkUnambiguous(row);
      column = width - 1;
    } else if (++titleRows > CsvRows.MAX_TITLE_ROWS + 1) {
      throw row.error(noColumn());
    } else {
      header = row;
    }
  }

  private void checkUnambiguous(Row first) {
    if (width > 2) {
      throw first.error("there are " + width + " columns; name the series with --column");
    }
    if (width == 2
        && header.filled().size() != 2
        && first.fields().stream().limit(2).allMatch(DIGITS.asMatchPredicate())) {
      throw first.error(
          "this may be two columns or a decimal comma; add a header, or use a decimal point");
    }
  }

  private void readSample(Row row) {
    List<String> fields = row.fields();
    if (row.filled().size() > width) {
      row.requireFields(width, "the first row (numbers need a decimal point)");
    }
    if (TOTALS.matcher(fields.get(0)).matches()
        || column >= fields.size()
        || row.isMissing(column)) {
      series.skip();
      return;
    }
    double sample = row.number(column, "the sample").doubleValue();
    if (sample < 0) {
      throw row.error(
          "the sample %s is negative; forecasts are of times, loads and rates"
              .formatted(fields.get(column)));
    }
    if (column > 0) {
      checkOrder(row, fields.get(0));
    }
    series.add(row.line(), sample);
  }

  private void checkOrder(Row row, String time) {
    boolean earlier =
        Stream.of(time, latestTime).allMatch(DIGITS.asMatchPredicate())
            ? width == 2 && Long.parseLong(time) < Long.parseLong(latestTime)
            : Stream.of(time, latestTime).allMatch(ISO_DATE.asMatchPredicate())
                && time.compareTo(latestTime) < 0;
    if (earlier) {
      throw row.error("%s comes after %s; sort the rows oldest first".formatted(time, latestTime));
    }
    latestTime = time;
  }

  private String noColumn() {
    return wanted == null
        ? "expected a column of plain numbers"
        : "expected a header with the column " + BadInputException.quote(wanted);
  }
}
