package dev.edgewise.cli.verbs;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.JobCounts;
import dev.edgewise.api.internal.NodeApi;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "cancel",
    footer = {"%nExamples:", "  edgewise cancel frame-17", "  edgewise cancel --tag run=7"},
    description = "Cancel a job, or all that match. One that has ended stays as it is.")
public final class CancelCommand extends JsonVerb {
  @Parameters(paramLabel = "ID", arity = "0..1", description = "The job's id.")
  @Nullable String id;

  @Mixin SelectionOptions selected = new SelectionOptions();

  @Override
  int run(Terminal terminal) {
    selected.checkInPlaceOf(Stream.ofNullable(id).toList());
    return id == null ? cancelAll(terminal) : cancelOne(id, terminal);
  }

  private int cancelOne(String named, Terminal terminal) {
    NodeApi.JobRef ref = selected.ref(named);
    Job job = node.api().cancel(ref);
    boolean tooLate = job.state().isFinal() && job.state() != JobState.CANCELLED;
    String text =
        tooLate
            ? "job " + job.id() + " had already ended: " + job.state().label()
            : JobText.outcome(job);
    show(job, terminal, () -> terminal.line(text));
    return ExitCode.OK;
  }

  private int cancelAll(Terminal terminal) {
    String route = selected.on("/v1/jobs").text();
    JobCounts done = node.api().delete(route, JobCounts.class);
    long count = done.of(any -> true);
    show(
        done,
        terminal,
        () -> terminal.line("cancelled " + count + (count == 1 ? " job" : " jobs")));
    terminal.noteSilentHomes(done.unreachable());
    return done.unreachable().isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
  }
}
