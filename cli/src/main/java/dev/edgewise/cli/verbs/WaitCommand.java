package dev.edgewise.cli.verbs;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.JobCounts;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.cli.options.UsageException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.stream.Collectors;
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
    NodeApi api = node.api();
    JobWaits waits = new JobWaits(api, terminal);
    JobCounts ended = ids.isEmpty() ? waits.forSelected(selected) : awaitNamed(api, waits);
    String tally = JobText.counts(ended.counts());
    show(
        ended,
        terminal,
        () ->
            terminal.line(
                tally.isEmpty()
                    ? "no job is left" + (ended.unreachable().isEmpty() ? "" : " in reach")
                    : tally));
    terminal.noteSilentHomes(ended.unreachable());
    return ended.unreachable().isEmpty() && ended.of(state -> state != JobState.SUCCEEDED) == 0
        ? ExitCode.OK
        : ExitCode.SOFTWARE;
  }

  private JobCounts awaitNamed(NodeApi api, JobWaits waits) throws InterruptedException {
    // All are looked up first, so that a mistyped id is not found only after a long wait.
    List<Job> jobs = new ArrayList<>();
    for (String id : new LinkedHashSet<>(ids)) {
      jobs.add(api.getToWaitFor(selected.ref(id)));
    }
    return new JobCounts(
        waits.forAll(jobs).stream()
            .collect(Collectors.groupingBy(job -> job.state().label(), Collectors.counting())),
        List.of(),
        null);
  }
}
