package dev.edgewise.api.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The names of a job's files, none of which can lead out of its directory. */
public final class FileNames {
  /** The most files that a job reads, and the most that it produces. */
  public static final int MAX_FILES = 10_000;

  /** The most that the names of either take together, which bounds every record that lists them. */
  public static final int MAX_BYTES_TOGETHER = 1 << 20;

  /** The most outputs that a job declares, and the most inputs of one that are no uploads. */
  public static final int MAX_DECLARED = 256;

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
      if (part.isEmpty() || part.equals(".") || part.equals("..") || hasForbiddenLetter(part)) {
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

  /** Like {@link #inJobDirectory}, and also takes a directory's last slash off. */
  public static String fileOrDirectory(String role, String typed) {
    return inJobDirectory(
        role,
        typed.length() > 1 && typed.endsWith("/") ? typed.substring(0, typed.length() - 1) : typed);
  }

  private static boolean hasForbiddenLetter(String part) {
    for (int at = 0; at < part.length(); ) {
      int letter = part.codePointAt(at);
      if (letter == '\\'
          || Character.isISOControl(letter)
          || Character.getType(letter) == Character.SURROGATE) {
        return true;
      }
      at += Character.charCount(letter);
    }
    return false;
  }

  /** Refuses too many names, and names that could not all be files at once. */
  public static void checkTogether(String field, List<String> names) {
    if (names.size() > MAX_FILES) {
      throw new IllegalArgumentException("a job has at most " + MAX_FILES + " " + field);
    }
    if (names.stream().mapToLong(name -> name.getBytes(UTF_8).length).sum() > MAX_BYTES_TOGETHER) {
      throw new IllegalArgumentException(
          "the names of a job's %s take at most %d bytes together"
              .formatted(field, MAX_BYTES_TOGETHER));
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
            "in %s, '%s' cannot be named as well as '%s', which is inside it"
                .formatted(field, name, inside));
      }
    }
  }
}
