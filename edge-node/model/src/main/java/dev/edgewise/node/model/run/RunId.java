package dev.edgewise.node.model.run;

/**
 * Names one dispatch of a job to a worker. A home accepts the outcome of a job's latest run only,
 * which fences the others.
 *
 * @param home the job's home when it was dispatched
 * @param job the job's key at that home
 * @param dispatch rises with every dispatch, also those that a worker declined
 * @param epoch its home's owner epoch, by which a worker tells who owns it after a takeover; 0 if
 *     it can have no other owner
 */
public record RunId(String home, long job, int dispatch, long epoch) {
  public static final RunId UNKNOWN = new RunId("", 0, 0);

  public RunId(String home, long job, int dispatch) {
    this(home, job, dispatch, 0);
  }

  /** A gang's workers have negative keys, which no job has, and their ranks for a dispatch. */
  public boolean ofGangWorker() {
    return job < 0;
  }

  /** Returns a form that is safe as a file name. */
  @Override
  public String toString() {
    return home + "-" + job + "-" + dispatch;
  }
}
