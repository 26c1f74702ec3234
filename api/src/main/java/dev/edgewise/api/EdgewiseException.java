package dev.edgewise.api;

/** A node's refusal. The status is the HTTP one, also over the event bus. */
public final class EdgewiseException extends RuntimeException {
  private final int status;

  public EdgewiseException(int status, String detail) {
    super(detail);
    this.status = status;
  }

  public int status() {
    return status;
  }

  /** Returns whether the same request may succeed later: the node is full or out of reach. */
  public boolean isRetryable() {
    return status == 429 || status == 503;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
