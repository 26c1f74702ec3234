package dev.edgewise.loadtests.cache;

import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.CsvRows;
import dev.edgewise.tables.input.Row;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Reads a CSV file with the columns {@code cache} and {@code key}, in any order. */
final class RequestTable {
  private static final int MAX_CACHE = 9_999;

  private final RequestCollector collector;
  private List<String> header = List.of();
  private int titleRows;

  private RequestTable(RequestCollector collector) {
    this.collector = collector;
  }

  static void read(Path file, RequestCollector collector) {
    RequestTable table = new RequestTable(collector);
    CsvRows.read(file, table::readRow);
    if (table.header.isEmpty()) {
      throw noHeader(file);
    }
  }

  private void readRow(Row row) {
    List<String> names =
        row.fields().stream().map(field -> field.toLowerCase(Locale.ROOT)).toList();
    if (names.contains("cache") && names.contains("key")) {
      if (Collections.frequency(names, "cache") + Collections.frequency(names, "key") > 2) {
        throw row.error("the header names cache or key twice");
      }
      header = names.subList(0, row.filled().size());
    } else if (!header.isEmpty()) {
      readRequest(row);
    } else if (++titleRows > CsvRows.MAX_TITLE_ROWS || looksLikeARequest(names)) {
      throw noHeader(row.file());
    }
  }

  private static boolean looksLikeARequest(List<String> fields) {
    return fields.size() > 1 && fields.get(0).matches("\\d+") && !fields.get(1).isEmpty();
  }

  private void readRequest(Row row) {
    row.requireFields(header.size(), "the header");
    String key = row.fields().get(header.indexOf("key"));
    if (key.isEmpty() || row.fields().get(header.indexOf("cache")).isEmpty()) {
      collector.skip("cache or key is empty");
      return;
    }
    long cache = row.wholeNumber(header.indexOf("cache"), "cache");
    Integer given = collector.givenCaches();
    if (cache < 0 || cache > (given == null ? MAX_CACHE : given - 1)) {
      throw row.error(
          given == null
              ? "cache %d is not from 0 to %d".formatted(cache, MAX_CACHE)
              : "there is no cache %d: caches count from 0, and --caches is %d"
                  .formatted(cache, given));
    }
    collector.add((int) cache, key);
  }

  private static BadInputException noHeader(Path file) {
    return BadInputException.at(file, 1, "expected a CSV header with the columns cache and key");
  }
}
