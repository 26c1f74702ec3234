package dev.edgewise.node.model.run;

/** A run, and the node that it was sent to. */
public record RunLocation(String node, RunId id) {}
