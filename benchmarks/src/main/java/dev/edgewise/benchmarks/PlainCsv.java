package dev.edgewise.benchmarks;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads and writes the published tables, which have a header and no quotes. */
final class PlainCsv {
  /** The cells by their titles, in order. */
  record Row(Map<String, String> cells) {
    String text(String column) {
      return requireNonNull(cells.get(column), column);
    }

    double number(String column) {
      return Double.parseDouble(text(column));
    }

    Row with(String column, Object value) {
      Map<String, String> changed = new LinkedHashMap<>(cells);
      changed.put(column, value.toString());
      return new Row(changed);
    }
  }

  private PlainCsv() {}

  static List<Row> read(Path file) throws IOException {
    List<String> lines = Files.readAllLines(file);
    String[] header = lines.get(0).split(",", -1);
    List<Row> rows = new ArrayList<>();
    for (String line : lines.subList(1, lines.size())) {
      String[] texts = line.split(",", -1);
      Map<String, String> cells = new LinkedHashMap<>();
      for (int i = 0; i < header.length; i++) {
        cells.put(header[i], texts[i]);
      }
      rows.add(new Row(cells));
    }
    return rows;
  }

  static Path write(Path file, List<Row> rows) throws IOException {
    List<String> lines = new ArrayList<>(List.of(String.join(",", rows.get(0).cells().keySet())));
    rows.forEach(row -> lines.add(String.join(",", row.cells().values())));
    return Files.write(file, lines);
  }
}
