package dev.edgewise.cli.verbs;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.NodeApi.JobRef;
import java.nio.file.Path;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "run",
    description = "Submit a job, stream its output, and exit with its exit code.",
    modelTransformer = JobOptions.CommandComesLast.class,
    showEndOfOptionsDelimiterInUsageHelp = true,
    exitCodeOnExecutionException = RunCommand.OWN_FAILURE,
    footer = {
      "%nCtrl-C cancels the job. Other exit codes: 1 a handler failed, 2 bad usage,",
      "123 lost, 124 timed out, 125 the node failed or is away, 130 cancelled.",
      "%nExamples:",
      "  edgewise run --input in.txt --output out.txt -- sort -o out.txt in.txt",
      "  edgewise run --timeout 1m -- sh -c 'echo hi; exit 3'"
    })
public final class RunCommand extends Verb {
  static final int OWN_FAILURE = 125;

  private static final int LOST = 123;
  private static final int TIMED_OUT = 124;
  private static final int CANCELLED = 130;
  private static final Duration WATCH_INTERVAL = Duration.ofSeconds(1);

  @Mixin JobOptions job;
  @Mixin EveryNodeOption everyNode = new EveryNodeOption();

  @Option(names = "--json", description = "Print the final job as JSON; its output goes to stderr.")
  boolean json;

  @Override
  int run(Terminal terminal) throws InterruptedException {
    JobSpec described = job.prepare(node::api, terminal);
    NodeApi api = node.api();
    if (everyNode.given) {
      return new EveryNodeJobs(api, terminal, json).run(described);
    }
    try (CancelOnExit guard = new CancelOnExit(api, terminal)) {
      Job accepted = guard.submit(described);
      terminal.noteIfResent(accepted);
      watch(api, accepted, terminal);
      if (!relayOutput(api, accepted, terminal)) {
        api.cancel(JobRef.of(accepted));
        return LogRelay.READER_LEFT;
      }
      Job ended = api.awaitFinal(accepted);
      Outputs.saveAll(api, ended, ended.produced(), Path.of(""));
      return report(ended, terminal);
    }
  }

  private boolean relayOutput(NodeApi api, Job accepted, Terminal terminal)
      throws InterruptedException {
    try {
      return LogRelay.copy(api, accepted, true, json ? System.err : System.out);
    } catch (EdgewiseException | NodeApi.Full e) {
      // The exit code still matters, and following anew would print the output twice.
      terminal.note(e.getMessage() + "; 'edgewise logs " + accepted.id() + "' may have the rest");
      return true;
    }
  }

  /** Says why the job waits, whenever that changes. */
  private static void watch(NodeApi api, Job accepted, Terminal terminal) {
    terminal.noteIfWaiting(accepted);
    Thread watcher =
        new Thread(
            () -> {
              try {
                for (Job seen = accepted; !seen.state().isFinal(); terminal.noteIfWaiting(seen)) {
                  seen = api.get(JobRef.of(seen), WATCH_INTERVAL);
                }
              } catch (EdgewiseException | NodeApi.Full e) {
                // The main thread meets the same trouble, and reports it.
              }
            },
            "edgewise-watch");
    watcher.setDaemon(true);
    watcher.start();
  }

  private int report(Job ended, Terminal terminal) {
    if (json) {
      terminal.json(ended);
    } else if (ended.result() != null) {
      terminal.json(ended.result());
    }
    Integer code = ended.exitCode();
    if (ended.state() == JobState.SUCCEEDED) {
      return 0;
    }
    if (ended.state() == JobState.FAILED && code != null && code != 0) {
      return code;
    }
    terminal.note(JobText.outcome(ended));
    return switch (ended.state()) {
      case TIMED_OUT -> TIMED_OUT;
      case CANCELLED -> CANCELLED;
      case LOST -> LOST;
      default -> 1;
    };
  }
}
