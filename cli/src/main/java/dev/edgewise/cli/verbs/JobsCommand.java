package dev.edgewise.cli.verbs;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.api.Page;
import dev.edgewise.api.internal.client.Target;
import dev.edgewise.cli.options.Flags;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "jobs",
    footer = {"%nExample:", "  edgewise jobs --state failed,lost --tag run=7 --since 2h"},
    description = "List jobs, newest first.")
public final class JobsCommand extends JsonVerb {
  @Mixin SelectionOptions selected = new SelectionOptions();

  @Option(names = "--limit", paramLabel = "N", description = "The most jobs to list. Default: 100.")
  int limit = 100;

  @Override
  int run(Terminal terminal) {
    Flags.atLeast("--limit", limit, 1);
    List<JobState> states = selected.states();
    // One state is named as nodes of older releases expect it.
    Target list =
        states.size() == 1
            ? selected.on("/v1/jobs", List.of()).with("state", states.get(0).label())
            : selected.on("/v1/jobs");
    Page<Job> jobs = node.api().collect(list, limit, Job.class);
    show(jobs, terminal, () -> JobText.list(jobs.items()).print(terminal.out));
    if (jobs.next() != null) {
      terminal.note("these are the newest " + limit + "; raise --limit for more");
    }
    if (!jobs.unreachable().isEmpty()) {
      terminal.note(
          "jobs are missing or out of date: no answer from "
              + String.join(", ", jobs.unreachable()));
    }
    return ExitCode.OK;
  }
}
