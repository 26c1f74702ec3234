package dev.edgewise.cli.verbs;

import java.io.PrintWriter;
import java.time.Duration;

/**
 * Shows on standard error how many jobs have ended: a bar at a terminal, and else a line now and
 * then.
 */
final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 30;
  private static final long LINE_NANOS = Duration.ofSeconds(10).toNanos();

  private final PrintWriter err;
  private final boolean redraws;
  private long printedAt = System.nanoTime();
  private boolean drawn;

  ProgressBar(PrintWriter err, boolean redraws) {
    this.err = err;
    this.redraws = redraws;
  }

  void show(long ended, long total) {
    String words = ended + " of " + total + " jobs have ended";
    if (redraws && total > 0) {
      int filled = (int) (WIDTH * ended / total);
      err.print("\r[" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "] " + words);
      err.flush();
      drawn = true;
    } else if (System.nanoTime() - printedAt >= LINE_NANOS) {
      printedAt = System.nanoTime();
      err.println("edgewise: " + words);
    }
  }

  /** Leaves the bar as it stands, so that other text can follow on a line of its own. */
  void endLine() {
    if (drawn) {
      drawn = false;
      err.println();
    }
  }

  @Override
  public void close() {
    endLine();
  }
}
