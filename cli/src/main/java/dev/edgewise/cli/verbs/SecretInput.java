package dev.edgewise.cli.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.internal.SecretValue;
import dev.edgewise.cli.options.UsageException;
import java.io.Console;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a secret's value from standard input. */
final class SecretInput {
  private static final Pattern ONE_LINE = Pattern.compile("([^\\r\\n]*)\\r?\\n");

  private SecretInput() {}

  /** At a terminal it asks for one line, and does not show it. */
  static SecretValue read(String name) {
    Optional<Console> terminal = Terminal.console();
    if (terminal.isPresent()) {
      char[] typed = terminal.get().readPassword("Value of %s (one line): ", name);
      return SecretValue.of(typed == null ? new byte[0] : new String(typed).getBytes(UTF_8));
    }
    try {
      return from(System.in);
    } catch (IOException e) {
      throw new UsageException("cannot read standard input: " + e.getMessage(), e);
    }
  }

  /**
   * The newline that {@code echo} adds would spoil a password, but some keys are not valid without
   * their last one. So only a single line loses it.
   */
  static SecretValue from(InputStream input) throws IOException {
    SecretValue whole = SecretValue.of(input.readNBytes(SecretValue.MAX_BYTES + 1));
    Matcher line = ONE_LINE.matcher(whole.text());
    return line.matches() ? SecretValue.of(line.group(1).getBytes(UTF_8)) : whole;
  }
}
