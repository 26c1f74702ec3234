package dev.edgewise.loadtests.jobs;

import dev.edgewise.loadtests.trace.BadInputException;
import dev.edgewise.loadtests.trace.CsvRows;
import dev.edgewise.loadtests.trace.Row;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Reads the Azure Functions invocation trace of 2021. An invocation arrives when it starts. */
final class AzureFunctionsReader {
  private static final String END = "end_timestamp";
  private static final String DURATION = "duration";
  private static final Pattern NOT_LETTERS = Pattern.compile("[^a-z]");
  private static final Pattern TOTALS = Pattern.compile("(grand|sub)?totals?|sum|average|mean");
  private static final int MAX_TITLE_ROWS = 10;

  private final JobCollector collector;
  private long invocations;
  private List<String> header = List.of();
  private int endColumn;
  private int durationColumn;
  private int titleRows;

  private AzureFunctionsReader(JobCollector collector) {
    this.collector = collector;
  }

  static void read(List<Path> files, JobCollector collector) {
    AzureFunctionsReader reader = new AzureFunctionsReader(collector);
    for (Path file : files) {
      reader.header = List.of();
      reader.titleRows = 0;
      CsvRows.read(file, reader::readRow);
      if (reader.header.isEmpty()) {
        throw noHeader(file);
      }
    }
  }

  private void readRow(Row row) {
    collector.countRow();
    if (header.isEmpty()) {
      lookForHeader(row);
    } else if (!row.fields().equals(header)) {
      readInvocation(row);
    }
  }

  private void lookForHeader(Row row) {
    List<String> names = row.fields().stream().map(AzureFunctionsReader::letters).toList();
    endColumn = names.indexOf(letters(END));
    durationColumn = names.indexOf(DURATION);
    if (endColumn < 0 || durationColumn < 0) {
      if (++titleRows > MAX_TITLE_ROWS) {
        throw noHeader(row.file());
      }
    } else if (endColumn != names.lastIndexOf(letters(END))
        || durationColumn != names.lastIndexOf(DURATION)) {
      throw row.error("the header names %s or %s twice".formatted(END, DURATION));
    } else {
      header = row.fields();
    }
  }

  private void readInvocation(Row row) {
    int named = header.size();
    while (header.get(named - 1).isEmpty()) {
      named--;
    }
    row.requireFields(named, "the header");
    if (TOTALS.matcher(letters(row.fields().get(0))).matches()) {
      collector.skip("a row of totals");
      return;
    }
    String id = Long.toString(++invocations);
    if (row.fields().get(endColumn).isEmpty() || row.fields().get(durationColumn).isEmpty()) {
      collector.skip("end or duration is empty");
      return;
    }
    BigDecimal duration = row.number(durationColumn, DURATION);
    collector.add(
        id, row.number(endColumn, END).subtract(duration).doubleValue(), duration.doubleValue());
  }

  private static String letters(String name) {
    return NOT_LETTERS.matcher(name.toLowerCase(Locale.ROOT)).replaceAll("");
  }

  private static BadInputException noHeader(Path file) {
    return BadInputException.at(
        file, 1, "expected a CSV header with the columns %s and %s".formatted(END, DURATION));
  }
}
