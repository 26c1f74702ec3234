package dev.edgewise.node.server.http;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One range of a {@code Range} header, from its first byte up to but not including its end. */
record ByteRange(long from, long to) {
  private static final Pattern ONE = Pattern.compile("(?i)bytes=(\\d{0,18})-(\\d{0,18})");

  /** Returns nothing for what HTTP lets a server pass over: several ranges, or a malformed one. */
  static Optional<ByteRange> parse(@Nullable String header, long length) {
    Matcher range = ONE.matcher(requireNonNullElse(header, "").strip());
    if (length < 0 || !range.matches() || (range.group(1) + range.group(2)).isEmpty()) {
      return Optional.empty();
    }
    if (range.group(1).isEmpty()) {
      return Optional.of(
          new ByteRange(Math.max(0, length - Long.parseLong(range.group(2))), length));
    }
    long from = Long.parseLong(range.group(1));
    long to = range.group(2).isEmpty() ? Long.MAX_VALUE : Long.parseLong(range.group(2)) + 1;
    return to <= from ? Optional.empty() : Optional.of(new ByteRange(from, Math.min(to, length)));
  }

  boolean isSatisfiable() {
    return from < to;
  }
}
