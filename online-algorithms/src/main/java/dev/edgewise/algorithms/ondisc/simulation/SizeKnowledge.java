package dev.edgewise.algorithms.ondisc.simulation;

/** What a policy is told of a job's size when the job is released. */
public enum SizeKnowledge {
  /** Its true running time on every server. */
  EXACT,
  /** Nothing. The policy learns from how long earlier jobs of its kind have run. */
  HIDDEN,
  /** The time that its owner asked for, if any. The policy learns how far off those are. */
  REQUESTED
}
