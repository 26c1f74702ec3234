package dev.edgewise.cli.verbs;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.JobCounts;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.cli.options.UsageException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Waits for jobs to end, and shows how far they are. */
final class JobWaits {
  private static final String ROUTE = "/v1/job-counts";
  private static final String FOLLOWED = "the jobs";
  private static final Duration LOOK_EVERY = Duration.ofSeconds(1);

  private final NodeApi api;
  private final Terminal terminal;

  JobWaits(NodeApi api, Terminal terminal) {
    this.api = api;
    this.terminal = terminal;
  }

  /** Returns the jobs as they have ended. An array's tasks count toward the progress one by one. */
  List<Job> forAll(List<Job> jobs) throws InterruptedException {
    List<Job> ended = new ArrayList<>();
    long done = 0;
    long later = jobs.stream().mapToLong(JobWaits::sizeOf).sum();
    try (ProgressBar progress = terminal.progress()) {
      for (Job known : jobs) {
        later -= sizeOf(known);
        Job job = latestRun(known);
        while (!job.state().isFinal()) {
          if (job.spec().hasTasks()) {
            terminal.noteIfWaiting(job);
          }
          if (jobs.size() > 1 || job.spec().hasTasks()) {
            progress.show(done + tasksOf(job).of(JobState::isFinal), done + sizeOf(job) + later);
          }
          NodeApi.JobRef ref = NodeApi.JobRef.of(job);
          job =
              job.spec().hasTasks()
                  ? api.outlastingOutages("job " + job.id(), () -> api.get(ref, LOOK_EVERY))
                  : api.awaitFinal(job);
        }
        done += sizeOf(job);
        ended.add(job);
      }
      if (done > 1) {
        progress.show(done, done);
      }
    }
    return ended;
  }

  /**
   * Returns how the selected jobs stand once none is unfinished, or in one of the selected states.
   */
  JobCounts forSelected(SelectionOptions selected) throws InterruptedException {
    try (ProgressBar progress = terminal.progress()) {
      return awaitSelected(selected, progress);
    }
  }

  private JobCounts awaitSelected(SelectionOptions selected, ProgressBar progress)
      throws InterruptedException {
    JobCounts first = api.read(selected.on(ROUTE).text(), JobCounts.class);
    if (first.of(any -> true) == 0
        && first.unreachable().isEmpty()
        && selected.states().isEmpty()) {
      throw new UsageException("no job matches");
    }
    selected.fixSince(first.since());
    // Only unfinished jobs are polled, since a home counts those without reading its journal.
    List<JobState> unfinished =
        selected.states().isEmpty()
            ? Stream.of(JobState.values()).filter(state -> !state.isFinal()).toList()
            : selected.states();
    String poll = selected.on(ROUTE, unfinished).with("wait", "1s").text();
    JobCounts all = first;
    while (all.of(unfinished::contains) > 0) {
      long total = all.of(any -> true);
      for (long left = all.of(unfinished::contains); left > 0; ) {
        left = count(poll, first).of(any -> true);
        total = Math.max(total, left);
        progress.show(total - left, total);
      }
      all = count(selected.on(ROUTE).text(), first);
    }
    return all;
  }

  /** Returns the job, or the last that has run it again. */
  Job latestRun(Job job) {
    Job latest = job;
    while (latest.rerunAs() != null) {
      latest = api.get(new NodeApi.JobRef(latest.rerunAs(), latest.home(), latest.tenant()));
    }
    if (job.rerunAs() != null) {
      terminal.note(
          "job " + job.id() + " was run again as " + latest.id() + ", which stands for it");
    }
    return latest;
  }

  private static JobCounts tasksOf(Job job) {
    return new JobCounts(job.tasks(), List.of(), null);
  }

  /**
   * Counts again. If a home that answered the first time is silent now, this waits for it as for an
   * outage of the node, since its jobs would otherwise seem to have ended.
   */
  private JobCounts count(String route, JobCounts first) throws InterruptedException {
    return api.outlastingOutages(
        FOLLOWED,
        () -> {
          JobCounts counts = api.read(route, JobCounts.class);
          if (!first.unreachable().containsAll(counts.unreachable())) {
            throw new EdgewiseException(
                503, "no answer from " + String.join(", ", counts.unreachable()));
          }
          return counts;
        });
  }

  private static long sizeOf(Job job) {
    return Math.max(1, tasksOf(job).of(any -> true));
  }
}
