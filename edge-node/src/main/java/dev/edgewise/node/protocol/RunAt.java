package dev.edgewise.node.protocol;

/** A run, and the node that it was sent to. */
public record RunAt(String node, RunId id) {}
