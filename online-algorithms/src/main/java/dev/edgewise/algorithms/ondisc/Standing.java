package dev.edgewise.algorithms.ondisc;

/** What a server will run before a job, if no further job comes. */
public record Standing(int jobsAhead, long workAhead) {}
