package dev.edgewise.node.model.node;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Makes a member a cloud machine, which stops itself when the lease ends unless it hears of
 * another.
 *
 * @param paidUntil on the coordinator's wall clock, which the machine's need not agree with
 * @param left how long it had to run when it was signed; absent from older coordinators
 */
public record MachineLease(Rental rental, Instant paidUntil, @Nullable Duration left) {}
