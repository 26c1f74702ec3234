package dev.edgewise.api.internal.client;

import java.time.Duration;

/**
 * What nodes, and clients with several addresses, agree on.
 *
 * <p>Ids are unique only for each home. So a submission that may have reached one node is never
 * simply sent to another. It goes to {@link #ROUTE} with the first node's name, and is passed on.
 */
public final class Failover {
  public static final String ROUTE = "/v1/resubmissions";

  /** The field of a resubmission, and the parameter of a call, that names the first node. */
  public static final String SENT_TO = "sentTo";

  /** The status that says that the first node does not have the job and will never accept it. */
  public static final int SUBMIT_ANEW = 410;

  /** The words after a node's name when it refuses a job because it takes no new ones. */
  public static final String CLOSED = " takes no new jobs: ";

  /** Names the attempt with which a log begins, so that a reader can tell what it has seen. */
  public static final String ATTEMPT_HEADER = "Edgewise-Attempt";

  /** How long a client goes on trying. It outlasts the takeover of a dead home. */
  public static final Duration MAX_OUTAGE = Duration.ofSeconds(90);

  /** The pause after every address has been tried. */
  public static final Duration PAUSE = Duration.ofMillis(500);

  /**
   * How long a node may take to say its name. Without power it would never refuse the connection.
   */
  public static final Duration PROBE_TIMEOUT = Duration.ofSeconds(5);

  /** How long an answer may be silent before the client checks that its node is alive. */
  public static final Duration PROBE_AFTER = Duration.ofSeconds(10);

  private Failover() {}

  /**
   * Returns whether a node has refused a job that it does not have, so that another may take it.
   */
  public static boolean isClosed(int status, String detail) {
    return status == 503 && detail.contains(CLOSED);
  }

  /** Returns whether the node's release lacks the route, or the parameter of a call. */
  public static boolean isFromOlderNode(int status, String detail) {
    return (status == 404 && detail.startsWith("no such route"))
        || (status == 400 && detail.startsWith("unknown parameter '" + SENT_TO));
  }
}
