package dev.edgewise.node.core.worker;

import dev.edgewise.algorithms.ondisc.internal.Needs;
import dev.edgewise.algorithms.ondisc.internal.Request;
import dev.edgewise.algorithms.ondisc.internal.SizeClass;
import dev.edgewise.node.core.learning.JobKind;
import dev.edgewise.node.core.learning.JobSizes;
import dev.edgewise.node.core.learning.RunTimeBasis;
import dev.edgewise.node.model.run.Assignment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Describes jobs to the queue. Like jobs share one description, or a long queue would outgrow the
 * heap.
 */
final class JobShapes {
  private static final int MAX_SHARED = 1_024;

  /** What a node's queue and its forecasts go by. */
  record Shape(JobKind kind, RunTimeBasis basis, Request request) {}

  private final double speed;
  private final Map<JobKind, JobKind> kinds = new HashMap<>();
  private final Map<List<String>, List<String>> keys = new HashMap<>();
  private final Map<SizeClass, SizeClass> classes = new HashMap<>();
  private final Map<Needs, Needs> needs = new HashMap<>();

  JobShapes(double speed) {
    this.speed = speed;
  }

  Shape of(Assignment job) {
    JobKind kind = shared(kinds, JobKind.of(job.spec()));
    RunTimeBasis basis = RunTimeBasis.of(job.spec(), kind);
    Request request = JobSizes.requestOf(job.tenant(), job.spec(), basis, speed);
    return new Shape(
        kind,
        new RunTimeBasis(
            shared(keys, basis.keys()), basis.size(), basis.guessMicros(), basis.leastRuns()),
        new Request(
            request.tenant(),
            request.weight(),
            shared(needs, request.needs()),
            shared(classes, request.sizeClass()),
            request.scale()));
  }

  private static <T> T shared(Map<T, T> known, T value) {
    if (known.size() >= MAX_SHARED) {
      known.clear();
    }
    return known.computeIfAbsent(value, first -> first);
  }
}
