package dev.edgewise.cli.verbs;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "cancel",
    footer = {"%nExample:", "  edgewise cancel frame-17"},
    description = "Cancel a job. One that has ended stays as it is.")
public final class CancelCommand extends Verb {
  @Mixin JobSelector selected;

  @Option(names = "--json", description = "Print one JSON document.")
  boolean json;

  @Override
  int run(Terminal terminal) {
    Job job = node.api().cancel(selected.ref());
    if (json) {
      terminal.json(job);
    } else if (job.state().isFinal() && job.state() != JobState.CANCELLED) {
      terminal.line("job " + job.id() + " had already ended: " + job.state().label());
    } else {
      terminal.line(JobText.outcome(job));
    }
    return ExitCode.OK;
  }
}
