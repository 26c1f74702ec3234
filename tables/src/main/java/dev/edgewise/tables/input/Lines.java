package dev.edgewise.tables.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.Path;

/** The lines of a UTF-8 trace file, with their numbers. */
public final class Lines {
  /** No trace has lines near this long, and without a limit a wrong file could fill the heap. */
  private static final int MAX_LINE_CHARS = 65_536;

  public interface Handler {
    void line(long number, String text);
  }

  private Lines() {}

  /** Hands over each line that is not blank, without its line end or a byte order mark. */
  public static void read(Path file, Handler handler) {
    long number = 1;
    try (Reader reader = new InputStreamReader(DataFiles.open(file), UTF_8)) {
      StringBuilder line = new StringBuilder();
      char[] buffer = new char[8192];
      char previous = ' ';
      for (int count = reader.read(buffer); count >= 0; count = reader.read(buffer)) {
        for (int i = 0; i < count; i++) {
          char next = buffer[i];
          if (next == '\r' || (next == '\n' && previous != '\r')) {
            flush(line, number++, handler);
          } else if (next == 0) {
            throw BadInputException.at(
                file,
                number,
                "this is not UTF-8 text; save it as UTF-8 or, if it is gzipped, name it *.gz");
          } else if (line.length() == MAX_LINE_CHARS) {
            throw BadInputException.at(
                file, number, "the line is over " + MAX_LINE_CHARS + " characters long");
          } else if (next != '\n' && next != '\uFEFF') {
            line.append(next);
          }
          previous = next;
        }
      }
      flush(line, number, handler);
    } catch (IOException failure) {
      throw BadInputException.at(file, number, BadInputException.describe(failure));
    }
  }

  private static void flush(StringBuilder line, long number, Handler handler) {
    String text = line.toString();
    line.setLength(0);
    if (!text.isBlank()) {
      handler.line(number, text);
    }
  }
}
