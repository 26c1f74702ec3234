package dev.edgewise.tables.output;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.Closeable;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.stream.Stream;

/** Writes CSV rows that are safe to open in a spreadsheet. Lines end in a line feed alone. */
public final class CsvOutput implements Closeable {
  /** Text that is known to be no formula. */
  public record AsIs(String text) {}

  private final CsvWriter csv;

  public CsvOutput(Writer out, String... header) {
    csv = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(out).writeRecord(header);
  }

  /** Numbers are written in full, and text so that no spreadsheet takes it for a formula. */
  public void row(Object... cells) {
    csv.writeRecord(Stream.of(cells).map(CsvOutput::text).toList());
  }

  @Override
  public void close() throws IOException {
    csv.close();
  }

  private static String text(Object cell) {
    if (cell instanceof AsIs safe) {
      return safe.text();
    }
    if (cell instanceof String text) {
      return SafeText.forSpreadsheet(text);
    }
    return cell instanceof BigDecimal number ? number.toPlainString() : cell.toString();
  }
}
