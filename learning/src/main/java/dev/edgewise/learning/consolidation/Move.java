package dev.edgewise.learning.consolidation;

/** A migration. VMs and hosts go by their place in the {@link Cluster}. */
public record Move(int vm, int from, int to) {}
