package dev.edgewise.node.server.service;

import dev.edgewise.api.Job;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.run.RunLocation;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Copies a job's output from its workers to one reader, a chunk at a time and at the reader's pace.
 */
public final class LogStream {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration OUTAGE_TOLERATED = Duration.ofSeconds(30);

  /** The numbers of the first and the last attempt to copy. */
  public record Attempts(int first, int last) {
    /** Returns the one that was asked for, or with null the latest dispatched and all after it. */
    public static Attempts of(Queries.Found found, @Nullable Integer only) {
      if (only != null) {
        return new Attempts(only, only);
      }
      List<JobHistory.Run> runs = found.runs();
      return new Attempts(
          runs.isEmpty() ? 1 : runs.get(runs.size() - 1).attempt(), Integer.MAX_VALUE);
    }
  }

  private final JobService jobs;

  private final LogFinder finder;
  private final Loop loop;
  private final Function<Buffer, Future<Void>> reader;
  private final boolean follow;
  private final Promise<Void> done = Promise.promise();
  private int attempt;
  private int lastAttempt;
  private List<LogCursor> cursors = List.of();
  private int turn;
  private boolean heardMore;
  private boolean allComplete = true;

  /** Whether it follows a job that was unfinished at the start, and so waits out a short outage. */
  private boolean live;

  private long retryUntilMicros;

  /** The reader's future completes when it is ready for more. */
  public LogStream(
      JobService jobs,
      LogFinder finder,
      Loop loop,
      Function<Buffer, Future<Void>> reader,
      boolean follow) {
    this.jobs = jobs;
    this.finder = finder;
    this.loop = loop;
    this.reader = reader;
    this.follow = follow;
  }

  /** Copies the output of these attempts. It goes past the first only if it follows the job. */
  public Future<Void> copy(Queries.Found found, Attempts attempts) {
    live = follow && !found.job().state().isFinal();
    renewRetryDeadline();
    attempt = attempts.first();
    lastAttempt = attempts.last();
    step(found);
    return done.future();
  }

  /** Gives up, because the reader has gone. */
  public void abandon() {
    done.tryComplete();
  }

  private void step(Queries.Found found) {
    if (done.future().isComplete()) {
      return;
    }
    Optional<JobHistory.Run> current =
        found.runs().stream().filter(each -> each.attempt() == attempt).findFirst();
    if (attempt > lastAttempt) {
      done.tryComplete();
    } else if (current.isPresent()) {
      read(found, current.get());
    } else if (follow && !found.job().state().isFinal() && found.job().attempt() <= lastAttempt) {
      poll(found.job());
    } else {
      done.tryComplete();
    }
  }

  /**
   * Reads a chunk of one run. A gang's runs take turns when followed, and else come in rank order.
   */
  private void read(Queries.Found found, JobHistory.Run run) {
    if (cursors.isEmpty() || !cursors.get(0).source.equals(run.sources().get(0))) {
      cursors = run.sources().stream().map(LogCursor::new).toList();
      startRound();
    }
    while (turn < cursors.size() && cursors.get(turn).givenUp) {
      turn++;
    }
    if (turn == cursors.size()) {
      endRound(found);
      return;
    }
    LogCursor cursor = cursors.get(turn);
    RunLocation source = cursor.source;
    // Known before the read, so a chunk that is complete really is the last.
    boolean over = found.job().state().isFinal() || found.job().attempt() > attempt;
    finder
        .readNext(cursor, run, found.job().home(), over)
        .onComplete(
            chunk -> {
              renewRetryDeadline();
              boolean more = chunk.bytes().length > 0;
              heardMore |= more;
              allComplete &= chunk.complete() && over;
              turn += follow || !more ? 1 : 0;
              write(
                  cursor.advance(chunk, follow && cursors.size() > 1 && !chunk.complete()), found);
            },
            failure -> {
              if (follow && !over) {
                allComplete = false;
                turn++;
                loop.later(() -> step(found));
              } else if (found.job().attempt() > attempt || cursors.size() > 1) {
                turn++;
                cursor.givenUp = true;
                write(
                    Buffer.buffer(
                        "\n[edgewise: the rest of attempt %d's output is on %s, which does not answer]\n"
                            .formatted(attempt, source.node())),
                    found);
              } else {
                retryOrFail(found.job(), failure);
              }
            });
  }

  private void endRound(Queries.Found found) {
    boolean again = heardMore;
    boolean finished = allComplete;
    startRound();
    if (!follow) {
      done.tryComplete();
    } else if (again || finished) {
      attempt += again ? 0 : 1;
      step(found);
    } else {
      poll(found.job());
    }
  }

  private void startRound() {
    turn = 0;
    heardMore = false;
    allComplete = true;
  }

  private void write(Buffer bytes, Queries.Found found) {
    // Through the loop, or a long log that is always ready would nest one call per chunk.
    (bytes.length() == 0 ? Future.<Void>succeededFuture() : reader.apply(bytes))
        .onComplete(written -> loop.later(() -> step(found)), readerGone -> abandon());
  }

  private void poll(Job job) {
    if (job.state().isFinal()) {
      loop.after(Durations.toMicros(POLL), () -> askAgain(job, Duration.ZERO));
    } else {
      askAgain(job, POLL);
    }
  }

  private void askAgain(Job job, Duration hold) {
    jobs.again(job, hold)
        .onComplete(
            found -> {
              if (!job.state().isFinal()) {
                renewRetryDeadline();
              }
              step(found);
            },
            failure -> retryOrFail(job, failure));
  }

  // A home may be restarting, and a worker may have met the home before it meets this node.
  private void retryOrFail(Job job, Throwable failure) {
    if (live
        && Refusals.hasStatus(failure, 503)
        && loop.nowMicros() < retryUntilMicros
        && !done.future().isComplete()) {
      loop.after(Durations.toMicros(POLL), () -> askAgain(job, Duration.ZERO));
    } else {
      done.tryFail(failure);
    }
  }

  private void renewRetryDeadline() {
    retryUntilMicros = loop.nowMicros() + Durations.toMicros(OUTAGE_TOLERATED);
  }
}
