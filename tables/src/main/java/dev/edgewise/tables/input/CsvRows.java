package dev.edgewise.tables.input;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Reads a table that has one row per line, but for line breaks within quotes. */
public final class CsvRows {
  /** How many rows may stand above a header. */
  public static final int MAX_TITLE_ROWS = 10;

  /** The label of a row of totals, in lower case and with no punctuation. */
  static final Pattern TOTALS = Pattern.compile("(grand|sub)?totals?|sum|average|mean");

  private static final String SEPARATORS = ",;\t|";

  /**
   * Not every line that starts with a hash: a spreadsheet writes {@code #REF!} in a broken cell.
   */
  private static final Pattern COMMENT = Pattern.compile("#(\\s.*|[^" + SEPARATORS + "]*)");

  private static final int MAX_ROW_CHARS = 65_536;

  private final Path file;
  private final Consumer<Row> handler;

  /** The lines so far of a row whose quoted cell goes on. */
  private final StringBuilder unfinished = new StringBuilder();

  private long firstLine;

  private CsvRows(Path file, Consumer<Row> handler) {
    this.file = file;
    this.handler = handler;
  }

  /**
   * Hands over each row that has content, with its fields trimmed. Lines that start with {@code "#
   * "} are comments. Fields may be separated by commas, semicolons, tabs or bars.
   */
  public static void read(Path file, Consumer<Row> handler) {
    CsvRows rows = new CsvRows(file, handler);
    Lines.read(file, rows::add);
    if (!rows.unfinished.isEmpty()) {
      throw rows.unclosed();
    }
  }

  private void add(long number, String line) {
    boolean first = unfinished.isEmpty();
    if (first && COMMENT.matcher(line).matches()) {
      return;
    }
    firstLine = first ? number : firstLine;
    if (endsInsideQuotes(line, !first)) {
      if (unfinished.append(line).append('\n').length() > MAX_ROW_CHARS) {
        throw unclosed();
      }
      return;
    }
    List<String> fields = split(file, firstLine, first ? line : unfinished + line);
    unfinished.setLength(0);
    if (!fields.stream().allMatch(String::isEmpty)) {
      handler.accept(new Row(file, firstLine, fields));
    }
  }

  // A quote opens a cell only at its start, so the one in 19" rack does not.
  private static boolean endsInsideQuotes(String line, boolean startsInside) {
    boolean inside = startsInside;
    boolean mayOpen = true;
    for (int i = 0; i < line.length(); i++) {
      char next = line.charAt(i);
      if (next == '"' && (inside || mayOpen)) {
        inside = !inside;
        mayOpen = true;
      } else if (next != ' ') {
        mayOpen = SEPARATORS.indexOf(next) >= 0;
      }
    }
    return inside;
  }

  private BadInputException unclosed() {
    return BadInputException.at(file, firstLine, "a quote on this line is never closed");
  }

  /** Returns the trimmed fields of one row. */
  public static List<String> split(Path file, long number, String text) {
    try {
      return CsvReader.builder()
          .fieldSeparator(separatorOf(text))
          .trimWhitespacesAroundQuotes(true)
          .ofSingleCsvRecord(text)
          .getFields()
          .stream()
          .map(String::strip)
          .toList();
    } catch (CsvParseException malformed) {
      throw BadInputException.at(file, number, "the quotes on this line are not valid CSV");
    }
  }

  /** The first one outside quotes: no trace has a separator in an unquoted first column. */
  private static char separatorOf(String text) {
    // Bitbrains has a tab after each semicolon, which leads the line once its columns are
    // reordered.
    if (text.startsWith("\t") && text.contains(";\t")) {
      return ';';
    }
    boolean quoted = false;
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      quoted ^= next == '"';
      if (!quoted && SEPARATORS.indexOf(next) >= 0) {
        return next;
      }
    }
    return ',';
  }
}
