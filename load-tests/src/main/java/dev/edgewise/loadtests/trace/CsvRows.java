package dev.edgewise.loadtests.trace;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Reads a table that has one row per line. */
public final class CsvRows {
  private static final String SEPARATORS = ",;\t|";

  /**
   * Not every line that starts with a hash: a spreadsheet writes {@code #REF!} in a broken cell.
   */
  private static final Pattern COMMENT = Pattern.compile("#(\\s.*|[^" + SEPARATORS + "]*)");

  private CsvRows() {}

  /**
   * Hands over each row that has content, with its fields trimmed. Lines that start with {@code "#
   * "} are comments. Fields may be separated by commas, semicolons, tabs or bars.
   */
  public static void read(Path file, Consumer<Row> handler) {
    Lines.read(
        file,
        (number, text) -> {
          if (COMMENT.matcher(text).matches()) {
            return;
          }
          List<String> fields = split(file, number, text);
          if (!fields.stream().allMatch(String::isEmpty)) {
            handler.accept(new Row(file, number, fields));
          }
        });
  }

  private static List<String> split(Path file, long number, String text) {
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
