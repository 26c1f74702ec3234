package dev.edgewise.coordinator.cloud;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Spend;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.coordinator.cloud.NomadTask.Ending;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.RunId;
import io.vertx.core.Future;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import javax.net.ssl.SSLHandshakeException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs each job as a batch job of a Nomad cluster, and follows it there by polling. */
final class NomadJobs implements Backend {
  /*
   * A run is journalled before it is registered, and registered once only. Its script ignores the
   * further starts that Nomad makes, so the command starts at most once.
   * Its record stays until Nomad has purged it and its home has let go, so a restart leaks nothing.
   */
  private static final Logger LOG = LoggerFactory.getLogger(NomadJobs.class);
  static final Topic<NomadRun.Saved> TOPIC = new Topic<>("nomad", NomadRun.Saved.class);
  private static final long POLL_MICROS = 400_000;
  private static final long RETRY_MICROS = 3_000_000;

  /** A new job is polled at every tick for this long, so that its allocation is pinned early. */
  private static final long EAGER_MICROS = 1_000_000;

  private final Parts parts;
  private final Loop loop;
  private final BillingClock clock;
  private final Journal journal;
  private final Map<RunId, NomadRun> runs = new LinkedHashMap<>();

  NomadJobs(Parts parts, Notes notes) {
    this.parts = parts;
    this.loop = parts.loop();
    this.clock = parts.clock();
    this.journal = parts.journal();
    notes.under(TOPIC).forEach(this::track);
  }

  @Override
  public void take(PeerMessage.Offer offer, Purchase purchase, CloudOffer.Choice choice) {
    NomadRun run =
        track(
            new NomadRun.Saved(
                "edgewise-" + UUID.randomUUID(),
                offer.assignment(),
                purchase,
                clock.now().plus(purchase.tier().joinWithin()),
                purchase.openLease(parts.budgets()),
                false,
                null,
                null,
                null,
                null,
                false));
    run.eagerUntilMicros = loop.nowMicros() + EAGER_MICROS;
    step(
        run,
        save(run)
            .compose(
                durable ->
                    call(
                        run,
                        nomad -> {
                          nomad.register(run.id, run.assignment, purchase.type());
                          return true;
                        }))
            .compose(
                taken -> {
                  run.registered = true;
                  return save(run);
                },
                failure -> notRegistered(run, failure)));
  }

  private Future<Void> notRegistered(NomadRun run, Throwable failure) {
    if (failure instanceof NomadApi.Refused refused && refused.status == 413) {
      run.purged = true;
      return end(
          run,
          new Ending(
              JobState.FAILED,
              null,
              "its command and env are too large: " + refused.getMessage(),
              false));
    }
    breaker(run).failed(NomadApi.inWords(failure));
    // After any other failure Nomad may have the job, and polling will tell.
    run.purged =
        failure instanceof ConnectException
            || failure instanceof UnknownHostException
            || failure instanceof SSLHandshakeException
            || (failure instanceof NomadApi.Refused refused && refused.status < 500);
    return run.purged ? handBack(run) : Future.succeededFuture();
  }

  @Override
  public void forget(RunId id) {
    NomadRun run = runs.get(id);
    if (run != null && !run.forgotten) {
      run.forgotten = true;
      run.dueMicros = 0;
      save(run);
    }
  }

  @Override
  public Set<RunId> runs() {
    return runs.keySet();
  }

  @Override
  public Optional<String> describe(RunId id) {
    return Optional.ofNullable(runs.get(id))
        .map(
            run ->
                (run.startedAt == null ? "waiting to be placed" : "running")
                    + " in the tier %s, as the Nomad job %s".formatted(run.lease.tier(), run.id));
  }

  @Override
  public void sessionStarted(String home) {
    runs.values().stream()
        .filter(run -> !run.forgotten && run.assignment.home().equals(home))
        .forEach(this::report);
  }

  @Override
  public List<Spend.Machine> machines() {
    return runs.values().stream()
        .filter(run -> !run.purged)
        .map(run -> run.describe(clock))
        .toList();
  }

  @Override
  public void tick() {
    for (NomadRun run : List.copyOf(runs.values())) {
      if (run.busy || loop.nowMicros() < run.dueMicros) {
        continue;
      }
      if (run.outcome == null && !run.forgotten) {
        step(run, poll(run));
      } else if (!run.purged) {
        step(run, purge(run));
      } else if (run.forgotten) {
        runs.remove(run.assignment.run());
        journal.erase(TOPIC, run.id);
      }
    }
  }

  private NomadRun track(NomadRun.Saved saved) {
    NomadRun run = new NomadRun(saved);
    if (saved.outcome() == null && !saved.forgotten()) {
      run.log = new NomadLog(parts.logs().openCopy(saved.assignment().run()));
    }
    run.heardMicros = loop.nowMicros();
    runs.put(saved.assignment().run(), run);
    return run;
  }

  private Future<?> poll(NomadRun run) {
    String allocation = run.allocation;
    return call(run, nomad -> nomad.task(run.id, allocation))
        .compose(task -> task.isPresent() ? follow(run, task.get()) : awaitPlacement(run))
        .onSuccess(answered -> run.heardMicros = loop.nowMicros())
        .recover(failure -> unanswered(run, failure));
  }

  private Future<Void> awaitPlacement(NomadRun run) {
    if (run.allocation != null || run.startedAt != null) {
      return missing(run);
    }
    return call(run, nomad -> nomad.isStopped(run.id))
        .compose(
            stopped -> {
              if (clock.now().isAfter(run.placeBy)) {
                return withdraw(run);
              }
              return stopped
                  ? end(run, Ending.lost("Nomad stopped it before it was placed"))
                  : pay(run);
            });
  }

  private Future<Void> follow(NomadRun run, NomadTask task) {
    if (run.allocation == null) {
      run.allocation = task.allocation();
      save(run);
    }
    NomadLog log = requireNonNull(run.log);
    return call(
            run,
            nomad -> {
              if (!task.pinned() && task.ending() == null) {
                pin(nomad, run.id, task);
              }
              return !task.started() || log.copyFrom(nomad, task);
            })
        .compose(
            copied -> {
              if (task.started() && run.startedAt == null) {
                run.startedAt = loop.wallTime();
                run.runningSince = clock.now();
                breaker(run).worked();
                save(run);
                report(run);
              }
              if (task.ending() == null) {
                return checkLimits(run);
              }
              return copied ? end(run, task.ending()) : Future.succeededFuture();
            });
  }

  /** A refusal must not keep the task from being followed, and the next poll tries again. */
  private static void pin(NomadApi nomad, String id, NomadTask task) throws IOException {
    try {
      nomad.pin(id, task);
    } catch (NomadApi.Refused refused) {
      LOG.debug("Cannot rename the Nomad job {}: {}", id, refused.getMessage());
    }
  }

  private Future<Void> checkLimits(NomadRun run) {
    Duration timeout = run.assignment.spec().timeout();
    Duration ran = run.runTime(clock);
    if (timeout != null && ran != null && ran.compareTo(timeout) > 0) {
      String reason = "it ran longer than its timeout of " + Durations.format(timeout);
      return end(run, new Ending(JobState.TIMED_OUT, null, reason, false));
    }
    return pay(run);
  }

  /** Only a task that Nomad has just shown to be there is paid for. */
  private Future<Void> pay(NomadRun run) {
    Budgets.Lease before = run.lease;
    run.lease = parts.budgets().renew(before, run.purchase.tier().lease());
    if (!run.lease.equals(before)) {
      save(run);
    }
    return clock.now().isAfter(run.lease.until())
        ? end(run, Ending.lost("today's budget for " + before.tenant() + " ran out"))
        : Future.succeededFuture();
  }

  private Future<Void> unanswered(NomadRun run, Throwable failure) {
    if (failure instanceof NomadApi.Refused refused && refused.status == 404) {
      return missing(run);
    }
    Duration patience = parts.latest(run.purchase.tier()).joinWithin();
    if (loop.nowMicros() - run.heardMicros < Durations.toMicros(patience)) {
      return Future.failedFuture(failure);
    }
    return giveUp(
        run,
        "there was no news of it for %s: %s"
            .formatted(Durations.format(patience), NomadApi.inWords(failure)));
  }

  // Nomad keeps an ended job for hours, so one that it lacks before its time was never registered.
  private Future<Void> missing(NomadRun run) {
    boolean seen = run.registered || run.allocation != null || run.startedAt != null;
    return !seen && clock.now().isBefore(run.placeBy)
        ? handBack(run)
        : giveUp(run, "Nomad no longer has it");
  }

  private Future<Void> giveUp(NomadRun run, String reason) {
    if (run.startedAt != null) {
      requireNonNull(run.log).missing("the task is out of reach");
    }
    return end(run, Ending.lost(reason));
  }

  /** Stopped first and looked at second, since Nomad may be placing it at this moment. */
  private Future<Void> withdraw(NomadRun run) {
    breaker(run)
        .failed(
            "Nomad placed no task within " + Durations.format(run.purchase.tier().joinWithin()));
    return call(
            run,
            nomad -> {
              nomad.stop(run.id, false);
              return nomad.task(run.id, null);
            })
        .compose(task -> task.isEmpty() ? handBack(run) : Future.succeededFuture());
  }

  private Future<Void> handBack(NomadRun run) {
    run.forgotten = true;
    return closeLog(run)
        .compose(closed -> stopBilling(run))
        .onSuccess(durable -> parts.handBack(run.assignment.run()));
  }

  private Future<Void> end(NomadRun run, Ending ending) {
    if (ending.tiersFault()) {
      breaker(run).failed(requireNonNull(ending.reason()));
    }
    String reason = ending.reason();
    String gap = requireNonNull(run.log).gap();
    if (gap != null && ending.state() != JobState.LOST) {
      LOG.warn("The job {} has ended, and {}", run.assignment.spec().id(), gap);
      reason = reason == null ? gap : reason + "; " + gap;
    }
    run.outcome =
        new AttemptOutcome(
            ending.state(),
            ending.exitCode(),
            null,
            reason,
            null,
            run.startedAt,
            run.runTime(clock),
            0,
            List.of());
    return closeLog(run)
        .compose(closed -> stopBilling(run))
        .onSuccess(
            durable -> {
              run.reported = true;
              report(run);
            });
  }

  private Future<?> purge(NomadRun run) {
    return closeLog(run)
        .compose(
            closed ->
                call(
                    run,
                    nomad -> {
                      nomad.stop(run.id, true);
                      return true;
                    }))
        .onSuccess(
            gone -> {
              run.purged = true;
              stopBilling(run);
            });
  }

  /** Saves the run with a lease that ends now, so that nothing is refunded twice. */
  private Future<Void> stopBilling(NomadRun run) {
    Budgets.Lease paid = run.lease;
    run.lease =
        new Budgets.Lease(paid.tier(), paid.tenant(), paid.price(), clock.now(), paid.day());
    Future<Void> saved = save(run);
    parts.budgets().refund(paid);
    return saved;
  }

  private void report(NomadRun run) {
    parts.tell(run.news());
  }

  private void step(NomadRun run, Future<?> step) {
    run.busy = true;
    step.onComplete(
        over -> {
          run.busy = false;
          if (over.failed()) {
            run.dueMicros = loop.nowMicros() + RETRY_MICROS;
            breaker(run).failed(NomadApi.inWords(over.cause()));
          } else if (run.outcome == null && loop.nowMicros() >= run.eagerUntilMicros) {
            run.dueMicros = loop.nowMicros() + POLL_MICROS;
          }
        });
  }

  private interface Request<T> {
    T send(NomadApi nomad) throws IOException;
  }

  private <T> Future<T> call(NomadRun run, Request<T> request) {
    NomadApi nomad = new NomadApi(requireNonNull(parts.latest(run.purchase.tier()).nomad()));
    return parts.workers().executeBlocking(() -> request.send(nomad), false);
  }

  private Future<?> closeLog(NomadRun run) {
    NomadLog log = run.log;
    if (log == null) {
      return Future.succeededFuture();
    }
    run.log = null;
    return parts
        .workers()
        .executeBlocking(
            () -> {
              log.close();
              return true;
            },
            false);
  }

  private Future<Void> save(NomadRun run) {
    return Future.future(durable -> journal.put(TOPIC, run.id, run.saved(), durable::complete));
  }

  private CircuitBreaker breaker(NomadRun run) {
    return parts.breakers().apply(run.lease.tier());
  }
}
