package dev.edgewise.cli.verbs;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.internal.NodeApi;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;

/** Passes a job's output on byte for byte, as it comes. */
public final class LogRelay {
  /** What a shell reports for a program that SIGPIPE ended. */
  public static final int READER_LEFT = 141;

  private LogRelay() {}

  /** Like {@link #copy(InputStream, PrintStream)}, for a job or for all the tasks of an array. */
  static boolean copy(NodeApi api, Job job, boolean follow, PrintStream out)
      throws InterruptedException {
    return job.spec().hasTasks()
        ? TaskLogs.copy(api, job, follow, out)
        : copy(api.logs(NodeApi.JobRef.of(job), follow), out);
  }

  /** Returns false if {@code out} failed before the end, as when {@code head} has left. */
  static boolean copy(InputStream log, PrintStream out) {
    byte[] buffer = new byte[64 * 1024];
    try {
      for (int count = log.read(buffer); count >= 0; count = log.read(buffer)) {
        out.write(buffer, 0, count);
        if (out.checkError()) {
          return false; // Left open: closing would wait to drain a stream that has no end yet.
        }
      }
      log.close();
      return true;
    } catch (IOException e) {
      throw new EdgewiseException(503, "the job's output broke off: " + e.getMessage());
    }
  }
}
