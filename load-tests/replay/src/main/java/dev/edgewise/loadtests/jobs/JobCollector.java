package dev.edgewise.loadtests.jobs;

import dev.edgewise.loadtests.trace.Earliest;
import dev.edgewise.tables.input.Progress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Takes what a trace reader finds: each job is either used or counted under a reason. */
final class JobCollector {
  private final Earliest<TraceJob> jobs;
  private final SortedMap<String, Long> skipped = new TreeMap<>();
  private final Progress progress;
  private long rows;

  JobCollector(int limit, Progress progress) {
    this.jobs = new Earliest<>(limit);
    this.progress = progress;
  }

  void countRow() {
    progress.report("reading rows", ++rows, 0);
  }

  void add(String id, double arrivalSeconds, double runSeconds) {
    if (runSeconds > 0) {
      jobs.offer(new TraceJob(id, arrivalSeconds, runSeconds), arrivalSeconds);
    } else {
      skip(runSeconds == 0 ? "run time is zero" : "run time is unknown or negative");
    }
  }

  void skip(String reason) {
    skipped.merge(reason, 1L, Long::sum);
  }

  JobTrace trace() {
    Map<String, Integer> uses = new HashMap<>();
    List<TraceJob> distinct = new ArrayList<>();
    for (TraceJob job : jobs.inOrder()) {
      // Trace ids are numbers, and two files may use the same ones.
      int use = uses.merge(job.id(), 1, Integer::sum);
      distinct.add(
          use == 1
              ? job
              : new TraceJob(job.id() + "#" + use, job.arrivalSeconds(), job.runSeconds()));
    }
    return new JobTrace(distinct, skipped);
  }
}
