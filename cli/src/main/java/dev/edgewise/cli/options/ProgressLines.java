package dev.edgewise.cli.options;

import dev.edgewise.tables.input.Progress;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.function.LongSupplier;

/** Prints a line of progress every few seconds, so a short run prints none. */
final class ProgressLines implements Progress {
  private static final long INTERVAL_NANOS = Duration.ofSeconds(3).toNanos();

  private final PrintWriter err;
  private final LongSupplier nanoClock;
  private long lastPrinted;

  ProgressLines(PrintWriter err, LongSupplier nanoClock) {
    this.err = err;
    this.nanoClock = nanoClock;
    this.lastPrinted = nanoClock.getAsLong();
  }

  @Override
  public void report(String stage, long done, long total) {
    long now = nanoClock.getAsLong();
    if (now - lastPrinted >= INTERVAL_NANOS) {
      lastPrinted = now;
      err.println(stage + ": " + (total == 0 ? String.valueOf(done) : 100 * done / total + "%"));
    }
  }
}
