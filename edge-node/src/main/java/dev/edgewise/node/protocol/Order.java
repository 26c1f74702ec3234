package dev.edgewise.node.protocol;

import dev.edgewise.api.JobSpec;

/** One attempt as a worker is asked to run it. The spec has its id. */
public record Order(RunId run, String tenant, JobSpec spec, int attempt) {}
