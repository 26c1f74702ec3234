package dev.edgewise.cli.verbs;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(
    name = "cancel",
    footer = {"%nExample:", "  edgewise cancel frame-17"},
    description = "Cancel a job. One that has ended stays as it is.")
public final class CancelCommand extends JsonVerb {
  @Mixin JobSelector selected;

  @Override
  int run(Terminal terminal) {
    Job job = node.api().cancel(selected.ref());
    boolean tooLate = job.state().isFinal() && job.state() != JobState.CANCELLED;
    String text =
        tooLate
            ? "job " + job.id() + " had already ended: " + job.state().label()
            : JobText.outcome(job);
    show(job, terminal, () -> terminal.line(text));
    return ExitCode.OK;
  }
}
