package dev.edgewise.cli.options;

/** A user's mistake. A command throws it to print the message and exit with code 2. */
public final class UsageException extends RuntimeException {
  public UsageException(String message) {
    super(message);
  }

  public UsageException(String message, Throwable cause) {
    super(message, cause);
  }
}
