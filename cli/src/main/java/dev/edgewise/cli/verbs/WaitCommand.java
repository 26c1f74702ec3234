package dev.edgewise.cli.verbs;

import static java.util.stream.Collectors.joining;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.JobCounts;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.cli.options.UsageException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "wait",
    footer = {
      "%nWith --state, it returns once no selected job is in those states.",
      "%nExamples:",
      "  edgewise wait --tag run=7",
      "  edgewise wait frame-17 frame-18"
    },
    description = "Wait for jobs to end, and exit with 1 unless all succeed.")
public final class WaitCommand extends JsonVerb {
  private static final String ROUTE = "/v1/job-counts";
  private static final String FOLLOWED = "the jobs";

  @Parameters(paramLabel = "ID", description = "The jobs' ids.")
  List<String> ids = new ArrayList<>();

  @Mixin SelectionOptions selected = new SelectionOptions();

  @Override
  int run(Terminal terminal) throws InterruptedException {
    selected.checkInPlaceOf(ids);
    if (selected.states().stream().anyMatch(JobState::isFinal)) {
      throw new UsageException(
          "no job leaves a final state; --state takes queued, running or paused here");
    }
    JobCounts ended;
    try (ProgressBar progress = terminal.progress()) {
      ended =
          ids.isEmpty() ? awaitSelected(node.api(), progress) : awaitNamed(node.api(), progress);
    }
    String tally =
        new TreeMap<>(ended.counts())
            .entrySet().stream()
                .map(each -> each.getValue() + " " + each.getKey())
                .collect(joining(", "));
    show(ended, terminal, () -> terminal.line(tally.isEmpty() ? "no job is left" : tally));
    if (!ended.unreachable().isEmpty()) {
      terminal.note(
          "jobs may go on at these homes, which did not answer: "
              + String.join(", ", ended.unreachable()));
    }
    return ended.unreachable().isEmpty() && ended.of(state -> state != JobState.SUCCEEDED) == 0
        ? ExitCode.OK
        : ExitCode.SOFTWARE;
  }

  private JobCounts awaitNamed(NodeApi api, ProgressBar progress) throws InterruptedException {
    // All are looked up first, so that a mistyped id is not found only after a long wait.
    List<Job> jobs = ids.stream().distinct().map(selected::ref).map(api::get).toList();
    Map<String, Long> counts = new TreeMap<>();
    for (int done = 0; done < jobs.size(); done++) {
      progress.show(done, jobs.size());
      counts.merge(api.awaitFinal(jobs.get(done)).state().label(), 1L, Long::sum);
    }
    progress.show(jobs.size(), jobs.size());
    return new JobCounts(counts, List.of(), null);
  }

  private JobCounts awaitSelected(NodeApi api, ProgressBar progress) throws InterruptedException {
    JobCounts first = api.read(selected.on(ROUTE).text(), JobCounts.class);
    if (first.of(any -> true) == 0
        && first.unreachable().isEmpty()
        && selected.states().isEmpty()) {
      throw new UsageException("no job matches");
    }
    selected.fixSince(first.since());
    // Only these are polled, which a home counts in memory.
    List<JobState> unfinished =
        selected.states().isEmpty()
            ? Stream.of(JobState.values()).filter(state -> !state.isFinal()).toList()
            : selected.states();
    String poll = selected.on(ROUTE, unfinished).with("wait", "1s").text();
    JobCounts all = first;
    while (all.of(unfinished::contains) > 0) {
      long total = all.of(any -> true);
      for (long left = all.of(unfinished::contains); left > 0; ) {
        left =
            api.outlastingOutages(FOLLOWED, () -> api.read(poll, JobCounts.class)).of(any -> true);
        total = Math.max(total, left);
        progress.show(total - left, total);
      }
      all =
          api.outlastingOutages(
              FOLLOWED, () -> api.read(selected.on(ROUTE).text(), JobCounts.class));
    }
    return all;
  }
}
