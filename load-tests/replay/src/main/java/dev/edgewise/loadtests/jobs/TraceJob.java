package dev.edgewise.loadtests.jobs;

/** A job as a trace records it: when it came and how long it ran. */
public record TraceJob(String id, double arrivalSeconds, double runSeconds) {}
