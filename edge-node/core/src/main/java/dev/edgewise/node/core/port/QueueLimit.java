package dev.edgewise.node.core.port;

/** The most that a home, or a worker, holds of unfinished jobs. */
public record QueueLimit(int jobs, long bytes) {}
