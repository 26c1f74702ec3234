package dev.edgewise.node.drivers;

import dev.edgewise.api.JobState;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.model.run.ResourceUsage;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads what a running command uses now and then, and kills it when it is past a limit. */
final class Supervision {
  private static final Logger LOG = LoggerFactory.getLogger(Supervision.class);
  private static final Duration FIRST_READING = Duration.ofMillis(100);

  /** The pause between readings grows with the age, so they miss about a tenth of a run at most. */
  private static final int AGE_OVER_INTERVAL = 10;

  private final RunningCommand command;
  private final @Nullable LimitWatch limits;
  private final Threads threads;
  private final long startNanos = System.nanoTime();

  // All guarded by this, which is held during I/O. The loop never takes it.
  private ResourceUsage used = ResourceUsage.UNKNOWN;
  private Optional<String> breach = Optional.empty();
  private Duration nextReading = FIRST_READING;
  private @Nullable Future<?> timer;
  private boolean over;

  Supervision(RunningCommand command, @Nullable LimitWatch limits, Threads threads) {
    this.command = command;
    this.limits = limits;
    this.threads = threads;
  }

  RunningCommand command() {
    return command;
  }

  synchronized void scheduleCheck() {
    Duration delay = limits == null ? nextReading.minus(age()) : LimitWatch.CHECK_INTERVAL;
    timer = threads.after(delay, () -> threads.offLoop(this::check));
  }

  private synchronized void check() {
    if (over) {
      return;
    }
    if (age().compareTo(nextReading) >= 0) {
      usage();
      nextReading = age().plus(FIRST_READING).plus(age().dividedBy(AGE_OVER_INTERVAL));
    }
    try {
      breach = limits == null ? breach : limits.breach();
    } catch (IOException e) {
      LOG.warn("Could not measure a job's directory: {}", e.toString());
    }
    if (breach.isPresent()) {
      command.kill();
    } else {
      scheduleCheck();
    }
  }

  /** Returns what it has used so far. Without a cgroup, that is the most that any reading saw. */
  synchronized ResourceUsage usage() {
    used = used.max(command.usage());
    return used;
  }

  /** Stops checking. Returns the command's ending, or a failure if it went past a limit. */
  synchronized Driver.Ending finish(Driver.Ending ending) {
    over = true;
    if (timer != null) {
      timer.cancel(false);
    }
    if (limits != null) {
      try {
        breach = breach.isPresent() ? breach : limits.lastBreach(ending);
      } catch (IOException e) {
        LOG.warn("Could not measure a job's directory: {}", e.toString());
      }
    }
    Integer code =
        ending instanceof Driver.Exited exited && exited.code() != 0 ? exited.code() : null;
    return breach
        .<Driver.Ending>map(why -> new Driver.Reported(JobState.FAILED, code, why))
        .orElse(ending);
  }

  private Duration age() {
    return Duration.ofNanos(System.nanoTime() - startNanos);
  }
}
