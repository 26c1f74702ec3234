package dev.edgewise.tables.input;

import java.util.List;
import java.util.OptionalDouble;
import java.util.regex.Pattern;

/** How one column of a spreadsheet writes its numbers. */
public enum NumberStyle {
  POINT,
  COMMA,
  /** Nothing in the column tells whether 1,234 is above a thousand. */
  UNKNOWN;

  private static final Pattern DECORATION =
      Pattern.compile("[\\p{Sc}%'\u2019]|(?<![\\d.,])\\h+|\\h+(?!\\d{3})");
  private static final Pattern SPACES = Pattern.compile("\\h");
  private static final Pattern WITH_POINT = number(",", "\\.");
  private static final Pattern WITH_COMMA = number("\\.", ",");

  public static NumberStyle of(List<String> cells) {
    List<String> bare = cells.stream().map(NumberStyle::bare).toList();
    if (bare.stream().anyMatch(cell -> POINT.reads(cell) && !COMMA.reads(cell))) {
      return POINT;
    }
    if (bare.stream().anyMatch(cell -> COMMA.reads(cell) && !POINT.reads(cell))) {
      return COMMA;
    }
    // Beside 987, a 1.234 may well be a thousand and more.
    return bare.stream().anyMatch(cell -> cell.contains(",") || cell.matches("\\d{3}"))
        ? UNKNOWN
        : POINT;
  }

  public static boolean isNumber(String cell) {
    return POINT.reads(bare(cell)) || COMMA.reads(bare(cell));
  }

  /** Returns nothing if the cell is no number in this style. */
  public OptionalDouble parse(String cell) {
    String bare = bare(cell);
    return reads(bare)
        ? OptionalDouble.of(
            Double.parseDouble(
                this == COMMA ? bare.replace(".", "").replace(',', '.') : bare.replace(",", "")))
        : OptionalDouble.empty();
  }

  private boolean reads(String bare) {
    return (this == COMMA ? WITH_COMMA : WITH_POINT).matcher(bare).matches()
        && (this != UNKNOWN || !(bare.contains(",") || bare.contains(".")));
  }

  private static String bare(String cell) {
    return SPACES.matcher(DECORATION.matcher(cell).replaceAll("")).replaceAll("");
  }

  private static Pattern number(String thousands, String decimal) {
    return Pattern.compile(
        "[-+]?(?=%2$s?\\d)([1-9]\\d{0,2}(%1$s\\d{3}){1,5}|\\d{0,18})(%2$s\\d{1,30})?([eE][-+]?\\d{1,2})?"
            .formatted(thousands, decimal));
  }
}
