package dev.edgewise.loadtests.output;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A table for a terminal: names in the first column, right-aligned figures in the others. */
public final class TextTable {
  private final List<List<String>> rows = new ArrayList<>();

  public TextTable(String... header) {
    add(header);
  }

  /** Adds a row with one cell for each column of the header. */
  public void add(String... cells) {
    rows.add(Arrays.stream(cells).map(SafeText::forTerminal).toList());
  }

  public void print(PrintWriter out) {
    Columns.layOut(rows, true).forEach(out::println);
  }
}
