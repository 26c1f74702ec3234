package dev.edgewise.api.internal.format;

import java.util.regex.Pattern;

/** What a secret may be called. */
public final class SecretNames {
  private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,127}");

  private SecretNames() {}

  /** The complaint does not quote the text, which may be a value that was typed by mistake. */
  public static String check(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "a secret's name must be 1 to 128 letters, digits or . _ -, and start with a letter or"
              + " digit");
    }
    return name;
  }
}
