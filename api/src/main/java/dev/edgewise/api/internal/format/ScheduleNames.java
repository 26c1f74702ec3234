package dev.edgewise.api.internal.format;

import java.util.regex.Pattern;

/** The rule for a schedule's name, which begins the ids of its jobs. */
public final class ScheduleNames {
  /** The tag that gives a job's schedule. */
  public static final String TAG = "schedule";

  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][\\w.-]{0,47}");

  private ScheduleNames() {}

  public static String check(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "a schedule's name must be 1 to 48 letters, digits or . _ -, and start with a letter or digit");
    }
    return name;
  }
}
