package dev.edgewise.node.core.home;

import dev.edgewise.api.Job;

/**
 * A durable job, and whether this submission made it. Of a job that was handed to another home,
 * only the spec and that home are known here.
 */
public record Accepted(Job job, boolean isNew) {}
