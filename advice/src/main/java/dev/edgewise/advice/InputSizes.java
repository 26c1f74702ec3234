package dev.edgewise.advice;

import dev.edgewise.api.ByteSize;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.NumberStyle;
import dev.edgewise.tables.input.Row;
import dev.edgewise.tables.input.Sheet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The input sizes of a table's runs: either plain numbers, or all with a unit of bytes. */
final class InputSizes {
  private static final Pattern WITH_UNIT = Pattern.compile("(?i)(.*\\d)\\h*(([kmgt]i?)?b)");

  private final List<Double> sizes;
  private final Map<Double, String> spellings;
  private final boolean inBytes;

  /** Why the table has no sizes, if so. */
  private final @Nullable BadInputException problem;

  private InputSizes(
      List<Double> sizes,
      Map<Double, String> spellings,
      boolean inBytes,
      @Nullable BadInputException problem) {
    this.sizes = sizes;
    this.spellings = spellings;
    this.inBytes = inBytes;
    this.problem = problem;
  }

  /** A column that holds something else, such as "huge", is an error only once a size is asked. */
  static InputSizes read(Sheet sheet, List<Row> runs) {
    try {
      return parse(sheet, runs);
    } catch (BadInputException problem) {
      return new InputSizes(Collections.nCopies(runs.size(), 1.0), Map.of(), false, problem);
    }
  }

  boolean areGiven() {
    return problem == null;
  }

  double ofRun(int index) {
    return sizes.get(index);
  }

  /** Returns a size as the table first writes it; null if the table has none. */
  @Nullable String spelling(double size) {
    return spellings.get(size);
  }

  /** Reads the value of {@code --input-size}. */
  double asked(String text) {
    if (problem != null) {
      throw problem;
    }
    OptionalDouble size =
        text.contains(",") ? OptionalDouble.empty() : amount(text.strip(), NumberStyle.POINT);
    if (size.isEmpty() || (!sizes.isEmpty() && hasUnit(text.strip()) != inBytes)) {
      throw new BadInputException(
          "--input-size %s must be above 0, and like the table's sizes: %s"
              .formatted(
                  BadInputException.quote(text),
                  inBytes ? "a number and a unit, such as 1.5GB" : "a plain number, such as 1.5"));
    }
    return size.getAsDouble();
  }

  private static InputSizes parse(Sheet sheet, List<Row> runs) {
    if (!sheet.has(Column.INPUT_SIZE)) {
      throw UnknownColumns.missing(sheet, "the header has no column input_size", Column.INPUT_SIZE);
    }
    int position = sheet.position(Column.INPUT_SIZE);
    List<String> cells = runs.stream().map(row -> sheet.text(row, Column.INPUT_SIZE)).toList();
    NumberStyle style = NumberStyle.of(cells.stream().map(InputSizes::withoutUnit).toList());
    boolean inBytes = cells.stream().anyMatch(InputSizes::hasUnit);
    List<Double> sizes = new ArrayList<>();
    Map<Double, String> spellings = new HashMap<>();
    for (int i = 0; i < cells.size(); i++) {
      OptionalDouble size = amount(cells.get(i), style);
      if (size.isEmpty() || hasUnit(cells.get(i)) != inBytes) {
        throw sheet.mistake(
            runs.get(i),
            position,
            "is not a size above 0; write all as plain numbers or all like 1.5GB, with no thousands separator");
      }
      sizes.add(size.getAsDouble());
      spellings.putIfAbsent(size.getAsDouble(), cells.get(i));
    }
    return new InputSizes(sizes, spellings, inBytes, null);
  }

  private static OptionalDouble amount(String text, NumberStyle style) {
    Matcher parts = WITH_UNIT.matcher(text);
    double unit =
        parts.matches()
            ? ByteSize.parse("1" + parts.group(2).toUpperCase(Locale.ROOT).replace('I', 'i'))
                .bytes()
            : 1;
    return style.parse(withoutUnit(text)).stream()
        .filter(number -> number > 0)
        .map(number -> number * unit)
        .findFirst();
  }

  private static boolean hasUnit(String text) {
    return WITH_UNIT.matcher(text).matches();
  }

  private static String withoutUnit(String text) {
    Matcher parts = WITH_UNIT.matcher(text);
    return parts.matches() ? parts.group(1) : text;
  }
}
