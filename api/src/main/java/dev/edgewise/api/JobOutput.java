package dev.edgewise.api;

/** A file that a job made, and that its home keeps. The size is in bytes. */
public record JobOutput(String name, String sha256, long size) {}
