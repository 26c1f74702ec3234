package dev.edgewise.api.internal.format;

import java.util.Optional;
import java.util.regex.Pattern;

/** The id of an array's task, which is written {@code ARRAY.INDEX}. */
public record TaskId(String array, long index) {
  /** Leaves room for any index in an id of 128 characters. */
  public static final int MAX_ARRAY_LENGTH = 118;

  public static final String INDEX_VARIABLE = "EDGEWISE_INDEX";
  public static final String FILE_VARIABLE = "EDGEWISE_FILE";

  private static final Pattern INDEX = Pattern.compile("0|[1-9]\\d{0,8}");

  /** Reads an id that has this form, whether or not there is such an array. */
  public static Optional<TaskId> parse(String id) {
    int dot = id.lastIndexOf('.');
    return dot > 0 && INDEX.matcher(id).region(dot + 1, id.length()).matches()
        ? Optional.of(new TaskId(id.substring(0, dot), Long.parseLong(id.substring(dot + 1))))
        : Optional.empty();
  }

  @Override
  public String toString() {
    return array + "." + index;
  }
}
