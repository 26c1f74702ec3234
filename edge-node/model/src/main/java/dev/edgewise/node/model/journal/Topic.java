package dev.edgewise.node.model.journal;

/** A kind of note: a small record in the journal that is neither a job nor a run. */
public record Topic<T>(String name, Class<T> type) {}
