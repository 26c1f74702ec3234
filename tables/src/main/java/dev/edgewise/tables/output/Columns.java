package dev.edgewise.tables.output;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Lays out tables. One that is wider than the terminal goes on below, with its first column again.
 */
public final class Columns {
  private static final String GAP = "  ";

  private Columns() {}

  /** The launcher gives the terminal's width, if standard output is one. */
  public static List<String> layOut(List<List<String>> rows, boolean figures) {
    int terminal = Integer.getInteger("edgewise.columns", 0);
    return layOut(rows, figures, terminal > 0 ? terminal : Integer.MAX_VALUE);
  }

  /** With figures, all columns but the first are aligned to the right. */
  static List<String> layOut(List<List<String>> rows, boolean figures, int room) {
    int[] widths = new int[rows.get(0).size()];
    Arrays.setAll(
        widths, column -> rows.stream().mapToInt(row -> row.get(column).length()).max().orElse(0));
    List<String> lines = new ArrayList<>();
    int from = 1;
    do {
      int to = from;
      for (int used = widths[0];
          to < widths.length && (to == from || used + GAP.length() + widths[to] <= room);
          to++) {
        used += GAP.length() + widths[to];
      }
      if (from > 1) {
        lines.add("");
      }
      for (List<String> row : rows) {
        StringBuilder line = new StringBuilder(padded(row.get(0), widths[0], false));
        for (int column = from; column < to; column++) {
          line.append(GAP).append(padded(row.get(column), widths[column], figures));
        }
        lines.add(line.toString().stripTrailing());
      }
      from = to;
    } while (from < widths.length);
    return lines;
  }

  private static String padded(String cell, int width, boolean toTheRight) {
    String padding = " ".repeat(width - cell.length());
    return toTheRight ? padding + cell : cell + padding;
  }
}
