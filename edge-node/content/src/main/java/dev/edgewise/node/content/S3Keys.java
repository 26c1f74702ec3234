package dev.edgewise.node.content;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The keys to an S3 server. They share a file, so that they are replaced together. */
record S3Keys(String id, String secret, @Nullable String sessionToken) {
  private static final Pattern VALUE = Pattern.compile("([\"']?)([!-~&&[^\"']]*)\\1");

  /**
   * Blocks. Takes {@code NAME=VALUE} lines, as a shell or AWS's tools have them, among any others.
   */
  static S3Keys read(SecretFile file) throws IOException {
    List<String> lines = file.lines();
    return new S3Keys(
        required(file, lines, "AWS_ACCESS_KEY_ID"),
        required(file, lines, "AWS_SECRET_ACCESS_KEY"),
        optional(file, lines, "AWS_SESSION_TOKEN").orElse(null));
  }

  private static String required(SecretFile file, List<String> lines, String name)
      throws IOException {
    return optional(file, lines, name)
        .orElseThrow(() -> file.mistake("needs a line " + name + "=VALUE"));
  }

  private static Optional<String> optional(SecretFile file, List<String> lines, String name)
      throws IOException {
    Pattern assignment = Pattern.compile("(?is)(?:export\\s+)?" + name + "\\s*=\\s*(.*)");
    List<Matcher> found = lines.stream().map(assignment::matcher).filter(Matcher::matches).toList();
    if (found.isEmpty()) {
      return Optional.empty();
    }
    if (found.size() > 1) {
      throw file.mistake("sets " + name + " more than once; give each set of keys its own file");
    }
    Matcher value = VALUE.matcher(found.get(0).group(1));
    if (!value.matches()) {
      throw file.mistake("must give " + name + " one word of ASCII, with nothing after it");
    }
    return Optional.of(value.group(2)).filter(word -> !word.isEmpty());
  }

  @Override
  public String toString() {
    return "S3 keys";
  }
}
