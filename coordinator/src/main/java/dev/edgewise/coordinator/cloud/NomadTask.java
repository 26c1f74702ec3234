package dev.edgewise.coordinator.cloud;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.coordinator.cloud.NomadAllocation.Ending;
import dev.edgewise.node.core.cloud.CloudTask;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.run.ResourceUsage;
import dev.edgewise.node.support.Futures;
import io.vertx.core.Future;
import io.vertx.core.WorkerExecutor;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.time.Duration;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows one Nomad job by polling, a step at a time, and purges it at its end. On the loop. */
final class NomadTask implements Driver.Task {
  private static final Logger LOG = LoggerFactory.getLogger(NomadTask.class);
  private static final long POLL_MICROS = 400_000;
  private static final long RETRY_MICROS = 3_000_000;

  /** A new job is polled more often for a while, so that its allocation is pinned early. */
  private static final long EAGER_MICROS = 1_000_000;

  private static final long EAGER_POLL_MICROS = 100_000;
  private static final Ending STOPPED = new Ending(JobState.CANCELLED, null, null, false);

  private interface Request<T> {
    T send(NomadApi nomad) throws IOException;
  }

  private final CloudTask attempt;
  private final Driver.Listener listener;
  private final Loop loop;
  private final WorkerExecutor workers;
  private final NomadLog log;
  private final long createdMicros;
  private long heardMicros;
  private boolean stopping;
  private boolean ended;
  private boolean absent;
  private Loop.@Nullable Alarm nextPoll;

  NomadTask(
      CloudTask attempt,
      Driver.Listener listener,
      Loop loop,
      WorkerExecutor workers,
      NomadLog log) {
    this.attempt = attempt;
    this.listener = listener;
    this.loop = loop;
    this.workers = workers;
    this.log = log;
    this.createdMicros = loop.nowMicros();
    this.heardMicros = createdMicros;
  }

  /** Registers the job. Its script ignores the further starts that Nomad makes. */
  NomadTask register() {
    scheduleStepAfter(
        call(nomad -> {
              nomad.register(attempt.id(), attempt.assignment(), attempt.type());
              return true;
            })
            .onSuccess(taken -> attempt.registered())
            .<Void>mapEmpty()
            .recover(this::notRegistered));
    return this;
  }

  NomadTask resumePolling() {
    stepIn(0);
    return this;
  }

  /** A task has its resources to itself, so a pause would free nothing, and none takes effect. */
  @Override
  public void pause() {}

  @Override
  public void resume() {}

  @Override
  public void stop() {
    stopping = true;
    if (nextPoll != null && !ended) {
      nextPoll.cancel();
      stepIn(0);
    }
  }

  /** Nomad gives a rate of processor use, and no total. */
  @Override
  public void usage(Reply<ResourceUsage> reply) {
    String allocation = ended ? null : attempt.allocation();
    Futures.forward(
        call(nomad ->
                new ResourceUsage(
                    null, allocation == null ? null : new ByteSize(nomad.memoryBytes(allocation))))
            .otherwise(ResourceUsage.UNKNOWN),
        reply);
  }

  private void stepIn(long micros) {
    nextPoll =
        loop.after(
            micros,
            () -> {
              nextPoll = null;
              if (ended && !attempt.mayRelease()) {
                stepIn(EAGER_POLL_MICROS);
              } else if (absent) {
                attempt.released();
              } else {
                scheduleStepAfter(ended ? purge() : stopping ? end(STOPPED) : poll());
              }
            });
  }

  private void scheduleStepAfter(Future<?> step) {
    step.onComplete(
        done ->
            stepIn(
                ended || stopping
                    ? 0
                    : loop.nowMicros() - createdMicros < EAGER_MICROS
                        ? EAGER_POLL_MICROS
                        : POLL_MICROS),
        failure -> {
          attempt.tierFailed(NomadApi.inWords(failure));
          stepIn(RETRY_MICROS);
        });
  }

  private Future<Void> notRegistered(Throwable failure) {
    int status = failure instanceof NomadApi.Refused refused ? refused.status : 500;
    // After any other failure Nomad may have the job, and polling will tell.
    absent =
        status < 500
            || failure instanceof ConnectException
            || failure instanceof UnknownHostException
            || failure instanceof SSLHandshakeException;
    if (status == 413) {
      return end(
          new Ending(
              JobState.FAILED,
              null,
              "its command and env are too large: " + failure.getMessage(),
              false));
    }
    attempt.tierFailed(NomadApi.inWords(failure));
    return absent ? decline() : Future.succeededFuture();
  }

  private Future<Void> poll() {
    String allocation = attempt.allocation();
    return call(nomad -> nomad.task(attempt.id(), allocation))
        .compose(found -> found.isPresent() ? follow(found.get()) : awaitPlacement())
        .onSuccess(answered -> heardMicros = loop.nowMicros())
        .recover(this::unanswered);
  }

  private Future<Void> awaitPlacement() {
    if (attempt.allocation() != null || attempt.hasStarted()) {
      return missing();
    }
    return call(nomad -> nomad.isStopped(attempt.id()))
        .compose(
            stopped ->
                attempt.isOverdue()
                    ? withdraw()
                    : stopped ? end(Ending.lost("Nomad stopped it before it was placed")) : seen());
  }

  private Future<Void> follow(NomadAllocation found) {
    attempt.placed(found.allocation());
    return call(nomad -> {
          if (!found.pinned() && found.ending() == null) {
            pin(nomad, found);
          }
          return !found.started() || log.copyFrom(nomad, found);
        })
        .compose(
            copied -> {
              if (found.started()) {
                attempt.started();
              }
              return found.ending() == null
                  ? seen()
                  : copied ? end(found.ending()) : Future.succeededFuture();
            });
  }

  private Future<Void> seen() {
    attempt.seen();
    return Future.succeededFuture();
  }

  /** A refusal must not keep the task from being followed, and the next poll tries again. */
  private void pin(NomadApi nomad, NomadAllocation found) throws IOException {
    try {
      nomad.pin(attempt.id(), found);
    } catch (NomadApi.Refused refused) {
      LOG.debug("Cannot rename the Nomad job {}: {}", attempt.id(), refused.getMessage());
    }
  }

  private Future<Void> unanswered(Throwable failure) {
    if (failure instanceof NomadApi.Refused refused && refused.status == 404) {
      return missing();
    }
    Duration limit = attempt.tier().joinWithin();
    return loop.nowMicros() - heardMicros < Durations.toMicros(limit)
        ? Future.failedFuture(failure)
        : giveUp(
            "there was no news of it for %s: %s"
                .formatted(Durations.format(limit), NomadApi.inWords(failure)));
  }

  // Nomad keeps an ended job for hours. So if it lacks one that is not yet overdue, and whose
  // registration was never confirmed, that job never ran.
  private Future<Void> missing() {
    return attempt.isRegistered() || attempt.isOverdue()
        ? giveUp("Nomad no longer has it")
        : decline();
  }

  private Future<Void> giveUp(String reason) {
    if (attempt.hasStarted()) {
      log.missing("the task is out of reach");
    }
    return end(Ending.lost(reason));
  }

  /** Stops the job before it looks for a task, since Nomad may be placing one at this moment. */
  private Future<Void> withdraw() {
    attempt.tierFailed(
        "Nomad placed no task within " + Durations.format(attempt.tier().joinWithin()));
    return call(nomad -> {
          nomad.stop(attempt.id(), false);
          return nomad.task(attempt.id(), null);
        })
        .compose(found -> found.isEmpty() ? decline() : Future.succeededFuture());
  }

  private Future<Void> decline() {
    attempt.declined();
    return end(STOPPED);
  }

  private Future<Void> end(Ending ending) {
    ended = true;
    if (ending.tiersFault()) {
      attempt.tierFailed(requireNonNull(ending.reason()));
    }
    String gap = ending.state() == JobState.LOST ? null : log.gap();
    if (gap != null) {
      LOG.warn("The job {} has ended, and {}", attempt.assignment().spec().id(), gap);
    }
    String reason =
        gap == null
            ? ending.reason()
            : ending.reason() == null ? gap : ending.reason() + "; " + gap;
    return call(nomad -> {
          log.close();
          return true;
        })
        .otherwiseEmpty()
        .onSuccess(
            closed ->
                listener.ended(new Driver.Reported(ending.state(), ending.exitCode(), reason)))
        .mapEmpty();
  }

  private Future<?> purge() {
    return call(nomad -> {
          nomad.stop(attempt.id(), true);
          return true;
        })
        .onSuccess(gone -> absent = true);
  }

  private <T> Future<T> call(Request<T> request) {
    NomadApi nomad = new NomadApi(requireNonNull(attempt.tier().nomad()));
    return workers.executeBlocking(() -> request.send(nomad), false);
  }
}
