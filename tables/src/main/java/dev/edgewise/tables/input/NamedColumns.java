package dev.edgewise.tables.input;

import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Picks columns from a CSV file by name, whatever their order, letter case or punctuation. */
public final class NamedColumns {
  private static final Pattern NOT_LETTERS = Pattern.compile("[^a-z]");

  private final List<String> names;
  private final List<String> optional;
  private final Consumer<Row> records;
  private final Runnable totals;
  private List<String> header = List.of();
  private List<Integer> columns = List.of();
  private int width;
  private int titleRows;

  private NamedColumns(
      List<String> names, List<String> optional, Consumer<Row> records, Runnable totals) {
    this.names = names;
    this.optional = optional;
    this.records = records;
    this.totals = totals;
  }

  /**
   * Hands over each record with just the named fields, in the order of {@code names}. Titles above
   * the header and repeats of it are passed over, and {@code totals} hears of each row of totals.
   */
  public static void read(Path file, List<String> names, Consumer<Row> records, Runnable totals) {
    read(file, names, List.of(), records, totals);
  }

  /** The same, with the optional fields after the others, and empty if the file lacks them. */
  public static void read(
      Path file,
      List<String> names,
      List<String> optional,
      Consumer<Row> records,
      Runnable totals) {
    NamedColumns table = new NamedColumns(names, optional, records, totals);
    CsvRows.read(file, table::readRow);
    if (table.header.isEmpty()) {
      throw table.noHeader(file);
    }
  }

  private void readRow(Row row) {
    if (header.isEmpty()) {
      lookForHeader(row);
    } else if (!row.fields().equals(header)) {
      readRecord(row);
    }
  }

  private void lookForHeader(Row row) {
    List<String> found = row.fields().stream().map(NamedColumns::letters).toList();
    columns =
        Stream.concat(names.stream(), optional.stream())
            .map(name -> found.indexOf(letters(name)))
            .toList();
    if (columns.subList(0, names.size()).contains(-1)) {
      if (++titleRows > CsvRows.MAX_TITLE_ROWS) {
        throw noHeader(row.file());
      }
    } else if (names.stream().anyMatch(name -> Collections.frequency(found, letters(name)) > 1)) {
      throw row.error("the header names %s twice".formatted(listed("or")));
    } else {
      header = row.fields();
      width = row.filled().size();
    }
  }

  private void readRecord(Row row) {
    row.requireFields(width, "the header");
    if (CsvRows.TOTALS.matcher(letters(row.fields().get(0))).matches()) {
      totals.run();
    } else {
      List<String> picked =
          columns.stream().map(column -> column < 0 ? "" : row.fields().get(column)).toList();
      records.accept(new Row(row.file(), row.line(), picked));
    }
  }

  private static String letters(String name) {
    return NOT_LETTERS.matcher(name.toLowerCase(Locale.ROOT)).replaceAll("");
  }

  private BadInputException noHeader(Path file) {
    return BadInputException.at(file, 1, "expected a CSV header with the columns " + listed("and"));
  }

  private String listed(String conjunction) {
    int last = names.size() - 1;
    return "%s %s %s"
        .formatted(String.join(", ", names.subList(0, last)), conjunction, names.get(last));
  }
}
