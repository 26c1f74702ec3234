package dev.edgewise.node.service;

import dev.edgewise.api.Job;
import dev.edgewise.api.internal.Durations;
import dev.edgewise.node.calls.Calls;
import dev.edgewise.node.calls.Query;
import dev.edgewise.node.calls.Refusals;
import dev.edgewise.node.home.History;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.RunId;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Copies a job's output from its workers to one reader, a chunk at a time and at the reader's pace.
 */
public final class LogStream {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration OUTAGE_TOLERATED = Duration.ofSeconds(30);

  private final Jobs jobs;
  private final Calls calls;
  private final Loop loop;
  private final Function<Buffer, Future<Void>> reader;
  private final boolean follow;
  private final Promise<Void> done = Promise.promise();
  private int attempt;
  private @Nullable RunId run;
  private long offset;
  private boolean live;
  private long patientUntilMicros;

  /** The reader's future completes when it is ready for more. */
  public LogStream(
      Jobs jobs, Calls calls, Loop loop, Function<Buffer, Future<Void>> reader, boolean follow) {
    this.jobs = jobs;
    this.calls = calls;
    this.loop = loop;
    this.reader = reader;
    this.follow = follow;
  }

  /** Starts at the job's latest dispatched attempt. */
  public Future<Void> copy(Query.Found found) {
    live = follow && !found.job().state().isFinal();
    heard();
    attempt = found.runs().isEmpty() ? 1 : found.runs().get(found.runs().size() - 1).attempt();
    step(found);
    return done.future();
  }

  /** Gives up, because the reader has gone. */
  public void abandon() {
    done.tryComplete();
  }

  private void step(Query.Found found) {
    if (done.future().isComplete()) {
      return;
    }
    Optional<History.Run> current =
        found.runs().stream().filter(each -> each.attempt() == attempt).findFirst();
    if (current.isPresent()) {
      read(found, current.get());
    } else if (follow && !found.job().state().isFinal()) {
      poll(found.job());
    } else {
      done.tryComplete();
    }
  }

  private void read(Query.Found found, History.Run source) {
    if (!source.id().equals(run)) {
      run = source.id();
      offset = 0;
    }
    // Known before the read, so a chunk that is complete really is the last.
    boolean over = found.job().state().isFinal() || found.job().attempt() > attempt;
    calls
        .ask(source.node(), new Query.ReadLog(source.id(), offset))
        .onComplete(
            chunk -> {
              heard();
              if (chunk.bytes().length > 0) {
                offset += chunk.bytes().length;
                write(Buffer.buffer(chunk.bytes()), found);
              } else if (!follow) {
                done.tryComplete();
              } else if (over && chunk.complete()) {
                attempt++;
                step(found);
              } else {
                poll(found.job());
              }
            },
            failure -> {
              if (follow && found.job().attempt() > attempt) {
                write(
                    Buffer.buffer(
                        "\n[edgewise: the rest of attempt %d's output is on %s, which does not answer]\n"
                            .formatted(attempt++, source.node())),
                    found);
              } else if (follow && !over) {
                poll(found.job());
              } else {
                retryOrFail(found.job(), failure);
              }
            });
  }

  private void write(Buffer bytes, Query.Found found) {
    // Through the loop, or a long log that is always ready would nest one call per chunk.
    reader
        .apply(bytes)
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
                heard();
              }
              step(found);
            },
            failure -> retryOrFail(job, failure));
  }

  // A home may be restarting, and a worker may have met the home before it meets this node.
  private void retryOrFail(Job job, Throwable failure) {
    if (live
        && Refusals.hasStatus(failure, 503)
        && loop.nowMicros() < patientUntilMicros
        && !done.future().isComplete()) {
      loop.after(Durations.toMicros(POLL), () -> askAgain(job, Duration.ZERO));
    } else {
      done.tryFail(failure);
    }
  }

  private void heard() {
    patientUntilMicros = loop.nowMicros() + Durations.toMicros(OUTAGE_TOLERATED);
  }
}
