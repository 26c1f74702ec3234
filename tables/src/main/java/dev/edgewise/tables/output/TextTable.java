package dev.edgewise.tables.output;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A table for a terminal: names in the first column, right-aligned figures in the others. */
public final class TextTable {
  private final List<List<String>> rows = new ArrayList<>();

  public TextTable(String... header) {
    add(header);
  }

  public TextTable(String corner, Stream<String> titles) {
    add(corner, titles);
  }

  /** Adds a row with one cell for each column of the header. */
  public void add(String... cells) {
    rows.add(Arrays.stream(cells).map(SafeText::forTerminal).toList());
  }

  public void add(String name, Stream<String> figures) {
    add(Stream.concat(Stream.of(name), figures).toArray(String[]::new));
  }

  public void print(PrintWriter out) {
    Columns.layOut(rows, true).forEach(out::println);
  }
}
