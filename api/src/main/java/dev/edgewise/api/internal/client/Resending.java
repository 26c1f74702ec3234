package dev.edgewise.api.internal.client;

import org.jspecify.annotations.Nullable;

/** What a client with several addresses knows of one submission. One step at a time may use it. */
public final class Resending {
  private final OutageTimer outage = new OutageTimer();
  private @Nullable String sentTo;
  private boolean reachedAny;

  /** Returns the node that may have the job, through which alone it can now be sent. */
  public @Nullable String sentTo() {
    return sentTo;
  }

  /** Takes the failure of a request to that node, and returns whether to try the next address. */
  public boolean triesNextAfter(String node, int status, Throwable failure) {
    String detail = String.valueOf(failure.getMessage());
    reachedAny |= !Unanswered.neverArrived(failure);
    if (sentTo == null) {
      if (status == 503
          && !Unanswered.neverArrived(failure)
          && !Failover.isClosed(status, detail)) {
        sentTo = node;
      }
      return status == 503;
    }
    if (status == Failover.SUBMIT_ANEW) {
      sentTo = null;
      return true;
    }
    return status == 503 || Failover.isFromOlderNode(status, detail);
  }

  /**
   * Returns whether to try all addresses again. If none has ever been reached, they are more likely
   * mistyped than down.
   */
  public boolean goesOn() {
    return reachedAny && outage.isShorterThan(Failover.MAX_OUTAGE);
  }

  /** Returns the message with which to give up, which warns if a node may have the job. */
  public String finalMessage(String failure) {
    return sentTo == null
        ? failure
        : "%s; look for the job before you submit it again, since %s may have it"
            .formatted(failure, sentTo);
  }
}
