package dev.edgewise.benchmarks.peers;

/** What each job does. */
enum Work {
  NOTHING,
  /** Runs {@code /bin/true}. */
  PROCESS,
  /** Holds its slot for the job's size, and uses no processor. */
  TIMED
}
