package dev.edgewise.api.internal.client;

/** The cause of a 503 that no node has sent: the connection failed. */
public final class Unanswered extends RuntimeException {
  private final boolean mayHaveArrived;

  private Unanswered(boolean mayHaveArrived) {
    super(mayHaveArrived ? "the connection broke" : "no connection was made", null, false, false);
    this.mayHaveArrived = mayHaveArrived;
  }

  /** Gives a new exception this cause. */
  public static <E extends RuntimeException> E mark(E failure, boolean mayHaveArrived) {
    failure.initCause(new Unanswered(mayHaveArrived));
    return failure;
  }

  public static boolean caused(Throwable failure) {
    return failure.getCause() instanceof Unanswered;
  }

  /** Returns whether the request is sure not to have reached the node. */
  public static boolean neverArrived(Throwable failure) {
    return failure.getCause() instanceof Unanswered cause && !cause.mayHaveArrived;
  }
}
