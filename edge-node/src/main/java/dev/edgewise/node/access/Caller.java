package dev.edgewise.node.access;

/** Whoever a valid token stands for. */
public record Caller(String tenant) {}
