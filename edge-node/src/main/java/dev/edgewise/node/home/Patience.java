package dev.edgewise.node.home;

import java.time.Duration;

/**
 * How long a home waits for a silent worker.
 *
 * @param moveAfter when a job with a retry left starts again elsewhere, if another node can take it
 * @param giveUpAfter when every attempt there counts as lost
 */
public record Patience(Duration moveAfter, Duration giveUpAfter) {}
