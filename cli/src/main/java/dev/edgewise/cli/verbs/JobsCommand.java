package dev.edgewise.cli.verbs;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.api.Page;
import dev.edgewise.cli.options.Flags;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "jobs",
    footer = {"%nExample:", "  edgewise jobs --state failed --limit 20"},
    description = "List jobs, newest first.")
public final class JobsCommand extends JsonVerb {
  @Option(names = "--state", paramLabel = "STATE", description = "Only jobs in this state.")
  @Nullable String state;

  @Option(names = "--home", paramLabel = "NODE", description = "Only jobs that this node accepted.")
  @Nullable String home;

  @Option(
      names = "--tenant",
      paramLabel = "NAME",
      description = "For an admin: only this tenant's jobs.")
  @Nullable String tenant;

  @Option(names = "--limit", paramLabel = "N", description = "The most jobs to list. Default: 100.")
  int limit = 100;

  @Override
  int run(Terminal terminal) {
    Flags.atLeast("--limit", limit, 1);
    JobState wanted = Flags.parsed("--state", state, JobState::named);
    Page<Job> jobs = node.api().jobs(wanted, home, tenant, limit);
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
