package dev.edgewise.cli.verbs;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.NodeApi;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** While it is open, Ctrl-C or SIGTERM cancels the job that was submitted through it. */
final class CancelOnExit implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private final NodeApi api;
  private final Terminal terminal;
  private final Thread hook = new Thread(this::cancel, "edgewise-cancel");
  private final CompletableFuture<Job> accepted = new CompletableFuture<>();
  private final Thread submitter = Thread.currentThread();
  private volatile @Nullable String id;

  CancelOnExit(NodeApi api, Terminal terminal) {
    this.api = api;
    this.terminal = terminal;
  }

  Job submit(JobSpec job) throws InterruptedException {
    id = job.id();
    Runtime.getRuntime().addShutdownHook(hook);
    try {
      accepted.complete(api.submit(job, terminal::note));
      return accepted.join();
    } finally {
      accepted.cancel(false);
    }
  }

  // It waits for the submission's answer, or the cancel could overtake the job.
  private void cancel() {
    if (!accepted.isDone()) {
      submitter.interrupt(); // Ends a wait for room, but not a request under way.
    }
    accepted
        .thenApplyAsync(job -> api.cancel(NodeApi.JobRef.of(job)))
        .thenAccept(job -> terminal.note(JobText.outcome(job)))
        .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
        .exceptionally(
            failure -> {
              if (!accepted.isCancelled()) {
                terminal.note("job " + id + " may still run; try 'edgewise cancel " + id + "'");
              }
              return null;
            })
        .join();
  }

  @Override
  public void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException alreadyExiting) {
      // The hook is at work, and the JVM ends when it is done.
    }
  }
}
