package dev.edgewise.node.core.port;

/** The most that a home, or a worker, holds of unfinished jobs. */
public record QueueLimit(int jobs, long bytes) {
  public static final QueueLimit NONE = new QueueLimit(Integer.MAX_VALUE, Long.MAX_VALUE);
}
