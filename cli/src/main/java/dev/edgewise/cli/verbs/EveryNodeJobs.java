package dev.edgewise.cli.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.Page;
import dev.edgewise.api.internal.EveryNode;
import dev.edgewise.api.internal.JobCounts;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.client.Target;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.ExitCode;

/** What {@code submit} and {@code run} do with {@code --every-node}. */
final class EveryNodeJobs {
  private static final int LONGEST_LINE = 64 << 10;

  private final NodeApi api;
  private final Terminal terminal;
  private final boolean json;

  EveryNodeJobs(NodeApi api, Terminal terminal, boolean json) {
    this.api = api;
    this.terminal = terminal;
    this.json = json;
  }

  /** Returns the exit code. */
  int submit(JobSpec job, boolean wait) throws InterruptedException {
    Page<Job> sent = send(job);
    List<Job> jobs = new ArrayList<>();
    for (Job copy : sent.items()) {
      jobs.add(wait ? api.awaitFinal(copy) : copy);
    }
    if (json) {
      terminal.json(new Page<>(jobs, null, sent.unreachable()));
    } else {
      JobLists.print(jobs, wait, terminal);
    }
    return exitCode(sent, wait ? jobs : List.of());
  }

  /** Prints each node's output once its job has ended, and returns the exit code. */
  int run(JobSpec job) throws InterruptedException {
    Thread hook = new Thread(() -> cancel(job), "edgewise-cancel");
    Runtime.getRuntime().addShutdownHook(hook);
    try {
      Page<Job> sent = send(job);
      List<Job> ended = new ArrayList<>();
      // In the order in which they end, so that a node that is down holds up no other's output.
      for (List<Job> left = sent.items(); !left.isEmpty(); ) {
        left = reportSome(left, ended);
      }
      if (json) {
        terminal.json(new Page<>(ended, null, sent.unreachable()));
      }
      return exitCode(sent, ended);
    } finally {
      try {
        Runtime.getRuntime().removeShutdownHook(hook);
      } catch (IllegalStateException alreadyExiting) {
        // The hook is at work, and the JVM ends when it is done.
      }
    }
  }

  /** Reports the jobs that have ended and adds them to {@code ended}. Returns the others. */
  private List<Job> reportSome(List<Job> jobs, List<Job> ended) throws InterruptedException {
    List<Job> left = new ArrayList<>();
    for (Job known : jobs) {
      Duration hold = left.isEmpty() ? Duration.ofSeconds(1) : Duration.ZERO;
      Job job =
          api.outlastingOutages("job " + known.id(), () -> api.get(NodeApi.JobRef.of(known), hold));
      if (job.state().isFinal()) {
        report(job);
        ended.add(job);
      } else {
        left.add(job);
      }
    }
    return left;
  }

  private Page<Job> send(JobSpec job) throws InterruptedException {
    Page<Job> sent = api.submitToEveryNode(job, terminal::note);
    sent.items().forEach(terminal::noteIfResent);
    sent.items().forEach(terminal::noteIfWaiting);
    if (!sent.unreachable().isEmpty()) {
      terminal.note(
          "these nodes did not answer, and got no job; send it again with --id %s to add theirs: %s"
              .formatted(job.id(), String.join(", ", sent.unreachable())));
    }
    return sent;
  }

  private void report(Job job) throws InterruptedException {
    String node = requireNonNull(job.spec().requires().get("node"));
    PrintStream out = json ? System.err : System.out;
    try (InputStream log = new BufferedInputStream(api.logs(NodeApi.JobRef.of(job), false))) {
      copyLines(log, node + ": ", out);
    } catch (IOException | EdgewiseException | NodeApi.Full e) {
      terminal.note(e.getMessage() + "; 'edgewise logs " + job.id() + "' may have the rest");
    }
    if (job.result() != null && !json) {
      terminal.line(node + ": " + job.result());
    }
    Outputs.saveAll(api, job, job.produced(), Path.of(node));
    if (job.state() != JobState.SUCCEEDED) {
      terminal.note(JobText.outcome(job));
    }
  }

  private static void copyLines(InputStream log, String prefix, PrintStream out)
      throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int next = log.read(); next >= 0 || line.size() > 0; next = next < 0 ? next : log.read()) {
      if (next >= 0 && next != '\n') {
        line.write(next);
      }
      if (next < 0 || next == '\n' || line.size() >= LONGEST_LINE) {
        out.println(prefix + line.toString(UTF_8));
        line.reset();
      }
    }
  }

  private void cancel(JobSpec job) {
    String tag = EveryNode.TAG + "=" + job.id();
    try {
      JobCounts cancelled =
          api.delete(new Target("/v1/jobs").with("tags", tag).text(), JobCounts.class);
      terminal.note(cancelled.of(any -> true) + " jobs cancelled");
    } catch (EdgewiseException | NodeApi.Full e) {
      terminal.note("the jobs may still run; try 'edgewise cancel --tag " + tag + "'");
    }
  }

  private static int exitCode(Page<Job> sent, List<Job> awaited) {
    return sent.unreachable().isEmpty() ? JobLists.exitCode(awaited) : ExitCode.SOFTWARE;
  }
}
