package dev.edgewise.api.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The names of a job's files, none of which can lead out of its directory. */
public final class FileNames {
  public static final int MAX_FILES = 256;

  private static final int MAX_PART_BYTES = 255;
  private static final int MAX_BYTES = 1_024;

  private FileNames() {}

  /** Returns the name without a leading {@code ./}, or says what is wrong with it. */
  public static String inJobDirectory(String role, String typed) {
    if (typed.getBytes(UTF_8).length > MAX_BYTES) {
      throw new IllegalArgumentException(
          "an %s's name is longer than %d bytes".formatted(role, MAX_BYTES));
    }
    String name = typed.startsWith("./") ? typed.substring(2) : typed;
    for (String part : name.split("/", -1)) {
      if (part.matches("\\.{0,2}") || part.matches("(?s).*[\\p{Cc}\\p{Cs}\\\\].*")) {
        throw new IllegalArgumentException(
            "the %s '%s' must name a file inside the job's directory, like data/in.csv, with no '..', backslash or control character"
                .formatted(role, typed));
      }
      if (part.getBytes(UTF_8).length > MAX_PART_BYTES) {
        throw new IllegalArgumentException(
            "the %s '%s' has a part longer than %d bytes".formatted(role, typed, MAX_PART_BYTES));
      }
    }
    return name;
  }

  /** Refuses too many names, and names that could not all be files at once. */
  public static void checkTogether(String field, List<String> names) {
    if (names.size() > MAX_FILES) {
      throw new IllegalArgumentException("a job has at most " + MAX_FILES + " " + field);
    }
    NavigableSet<String> all = new TreeSet<>();
    for (String name : names) {
      if (!all.add(name)) {
        throw new IllegalArgumentException("two " + field + " are named '" + name + "'");
      }
    }
    for (String name : names) {
      String inside = all.ceiling(name + "/");
      if (inside != null && inside.startsWith(name + "/")) {
        throw new IllegalArgumentException(
            "in %s, '%s' is a file and cannot hold '%s'".formatted(field, name, inside));
      }
    }
  }
}
