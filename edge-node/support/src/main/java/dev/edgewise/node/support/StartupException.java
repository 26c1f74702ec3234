package dev.edgewise.node.support;

/** A node cannot start, and the message tells its operator why. */
public final class StartupException extends RuntimeException {
  public StartupException(String message) {
    super(message);
  }

  public StartupException(String message, Throwable cause) {
    super(message, cause);
  }
}
