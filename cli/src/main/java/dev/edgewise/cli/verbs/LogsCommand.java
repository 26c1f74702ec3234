package dev.edgewise.cli.verbs;

import dev.edgewise.api.Job;
import dev.edgewise.api.internal.NodeApi;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "logs",
    footer = {"%nExample:", "  edgewise logs -f frame-17"},
    description = "Print what a job's latest attempt wrote, or each task of an array.")
public final class LogsCommand extends Verb {
  @Mixin JobSelector selected;

  @Option(
      names = {"-f", "--follow"},
      description = "Go on until the job is final.")
  boolean follow;

  @Override
  int run(Terminal terminal) throws InterruptedException {
    NodeApi api = node.api();
    Job job = follow ? api.getToWaitFor(selected.ref()) : api.get(selected.ref());
    return LogRelay.copy(api, job, follow, System.out) ? ExitCode.OK : LogRelay.READER_LEFT;
  }
}
