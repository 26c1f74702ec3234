package dev.edgewise.api.internal.client;

/** What a node answers to an upload. */
public record StoredObject(String sha256, long size) {}
