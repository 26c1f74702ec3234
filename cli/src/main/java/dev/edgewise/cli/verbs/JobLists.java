package dev.edgewise.cli.verbs;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import java.util.List;
import picocli.CommandLine.ExitCode;

/** What the verbs that submit several jobs say of them. */
final class JobLists {
  private JobLists() {}

  /** Prints a table of jobs that were waited for, and otherwise one id on each line for scripts. */
  static void print(List<Job> jobs, boolean awaited, Terminal terminal) {
    if (awaited) {
      JobText.list(jobs).print(terminal.out);
    } else {
      jobs.forEach(job -> terminal.line(job.id()));
    }
  }

  /** Returns 0 if all of the jobs have succeeded, and otherwise 1. */
  static int exitCode(List<Job> jobs) {
    return jobs.stream().allMatch(job -> job.state() == JobState.SUCCEEDED)
        ? ExitCode.OK
        : ExitCode.SOFTWARE;
  }
}
