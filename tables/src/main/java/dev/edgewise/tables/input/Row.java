package dev.edgewise.tables.input;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The fields of one line of a trace. It knows its place, so that errors can name it. */
public record Row(Path file, long line, List<String> fields) {
  private static final Pattern MISSING = Pattern.compile("(?i)|-|nan|null|#?n/?a");
  private static final int MAX_NUMBER_CHARS = 64;
  private static final int MAX_EXPONENT = 100;
  private static final BigDecimal LARGEST = BigDecimal.valueOf(Long.MAX_VALUE);

  /** Returns the fields up to the last that is not empty. */
  public List<String> filled() {
    int count = fields.size();
    while (count > 0 && fields.get(count - 1).isEmpty()) {
      count--;
    }
    return fields.subList(0, count);
  }

  /** Returns whether the field is empty, or a mark such as N/A that stands for no reading. */
  public boolean isMissing(int column) {
    return MISSING.matcher(fields.get(column)).matches();
  }

  public BadInputException error(String cause) {
    return BadInputException.at(file, line, cause);
  }

  /** Fails unless the row has this many fields, not counting empty ones after them. */
  public void requireFields(int count, String format) {
    if (fields.size() < count || filled().size() > count) {
      throw error(
          "expected the %d fields of %s but found %d, starting with %s"
              .formatted(count, format, fields.size(), BadInputException.quote(fields.get(0))));
    }
  }

  /** The field as a decimal number within the range of a long; {@code name} is for messages. */
  public BigDecimal number(int column, String name) {
    String text = fields.get(column);
    if (text.length() > MAX_NUMBER_CHARS) {
      throw badField(column, name, "is too long for a number");
    }
    BigDecimal value;
    try {
      value = new BigDecimal(text);
    } catch (NumberFormatException notNumber) {
      String hint = text.contains(",") ? "; use a decimal point and no thousands separator" : "";
      throw badField(column, name, "is not a number" + hint);
    }
    if (Math.abs((long) value.scale()) > MAX_EXPONENT || value.abs().compareTo(LARGEST) > 0) {
      throw badField(column, name, "is out of range");
    }
    return value;
  }

  public long wholeNumber(int column, String name) {
    BigDecimal value = number(column, name);
    if (value.scale() < 0) {
      throw badField(column, name, "has an exponent, so a spreadsheet may have rounded it");
    }
    if (value.scale() > 0 && value.stripTrailingZeros().scale() > 0) {
      throw badField(column, name, "is not a whole number");
    }
    return value.longValue();
  }

  private BadInputException badField(int column, String name, String problem) {
    return error("%s %s %s".formatted(name, BadInputException.quote(fields.get(column)), problem));
  }
}
