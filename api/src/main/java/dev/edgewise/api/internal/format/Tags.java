package dev.edgewise.api.internal.format;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A job's tags. In a query they are written as {@code KEY=VALUE,KEY=VALUE}. */
public final class Tags {
  /** A home gives it to each task, with the id of the task's array. */
  public static final String ARRAY = "array";

  /** A home gives it to each step, with the name of the step's pipeline. */
  public static final String PIPELINE = "pipeline";

  private static final int MAX_TAGS = 16;
  private static final Pattern KEY = Pattern.compile("\\w[\\w./-]{0,63}");
  private static final Pattern VALUE = Pattern.compile("[^,\\p{Cc}\\p{Cs}]{1,128}");

  private Tags() {}

  public static Map<String, String> check(Map<String, String> tags) {
    if (tags.size() > MAX_TAGS
        && tags.size() - Stream.of(ARRAY, PIPELINE).filter(tags::containsKey).count() > MAX_TAGS) {
      throw new IllegalArgumentException("there may be at most " + MAX_TAGS + " tags");
    }
    tags.forEach(
        (key, value) -> {
          if (!KEY.matcher(key).matches() || !VALUE.matcher(value).matches()) {
            throw new IllegalArgumentException(
                "a tag is KEY=VALUE, with a key of up to 64 letters, digits or . / _ -, and a value of 1 to 128 characters with no comma");
          }
        });
    return tags;
  }

  public static Map<String, String> parse(String text) {
    Map<String, String> tags = new TreeMap<>();
    for (String tag : text.split(",", -1)) {
      String[] parts = tag.split("=", 2);
      String value = parts.length < 2 ? "" : parts[1];
      if (!requireNonNullElse(tags.put(parts[0], value), value).equals(value)) {
        throw new IllegalArgumentException(
            "a tag has only one value, and two are given for one key");
      }
    }
    return check(tags);
  }

  public static String format(Map<String, String> tags) {
    return new TreeMap<>(tags)
        .entrySet().stream().map(Object::toString).collect(Collectors.joining(","));
  }
}
