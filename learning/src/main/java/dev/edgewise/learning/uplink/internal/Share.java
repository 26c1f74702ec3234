package dev.edgewise.learning.uplink.internal;

/**
 * The owner's answer to a {@link Stake}.
 *
 * @param shared whether any other group is in touch with the owner, so that staking can gain
 *     anything
 */
public record Share(long group, long sequence, Allotment allotment, boolean shared) {}
