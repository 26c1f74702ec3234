package dev.edgewise.node.core.peers;

import java.time.Duration;

/**
 * How long a home waits for a silent worker.
 *
 * @param moveAfter when a job with a retry left starts again elsewhere, if another node can take it
 * @param giveUpAfter when every attempt there counts as lost
 */
public record SilenceTimeouts(Duration moveAfter, Duration giveUpAfter) {}
