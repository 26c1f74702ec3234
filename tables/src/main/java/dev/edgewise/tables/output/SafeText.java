package dev.edgewise.tables.output;

import java.util.regex.Pattern;

/** Keeps a user's text from being taken for a command. */
public final class SafeText {
  private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Cf}]+");
  private static final Pattern FORMULA = Pattern.compile("[\t\r\n']|\\s*[=+\\-@]");

  private SafeText() {}

  /** One line with no escape sequences. */
  public static String forTerminal(String text) {
    return CONTROLS.matcher(text).replaceAll(" ");
  }

  /**
   * Puts an apostrophe before what a spreadsheet would evaluate, and before a leading apostrophe so
   * that different texts stay different.
   */
  public static String forSpreadsheet(String text) {
    return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
  }

  /** Spells a word as a shell would need it. */
  public static String forShell(String word) {
    return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
