package dev.edgewise.coordinator.cloud;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Durations;
import dev.edgewise.api.internal.Spend;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.Notebook;
import dev.edgewise.node.protocol.Notes;
import dev.edgewise.node.protocol.Outcome;
import dev.edgewise.node.protocol.PeerMessage;
import dev.edgewise.node.protocol.RunId;
import dev.edgewise.node.protocol.Tender;
import io.vertx.core.Future;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** Runs each job as a batch job of a Nomad cluster, and follows it there by polling. */
final class NomadJobs implements Backend {
  /*
   * A run is journalled before it is registered, and registered once only, so it starts at most once.
   * Its record stays until Nomad has purged it and its home has let go, so a restart leaks nothing.
   */
  private static final String TOPIC = "nomad";
  private static final long POLL_MICROS = 400_000;
  private static final long RETRY_MICROS = 3_000_000;

  private final Parts parts;
  private final Loop loop;
  private final Notebook notebook;
  private final Map<RunId, NomadRun> runs = new LinkedHashMap<>();

  NomadJobs(Parts parts, Notes notes) {
    this.parts = parts;
    this.loop = parts.loop();
    this.notebook = parts.services().notebook();
    notes.under(TOPIC, NomadRun.Saved.class).forEach(this::track);
  }

  @Override
  public void take(PeerMessage.Offer offer, Purchase purchase, Tender.Choice choice) {
    NomadRun run =
        track(
            new NomadRun.Saved(
                "edgewise-" + UUID.randomUUID(),
                offer.order(),
                purchase,
                loop.wallTime().plus(purchase.tier().joinWithin()),
                purchase.openLease(parts.budgets()),
                null,
                null,
                false));
    step(
        run,
        save(run)
            .compose(
                durable ->
                    call(
                        run,
                        nomad -> {
                          nomad.register(run.id, run.order, purchase.type());
                          return true;
                        }))
            .recover(
                failure -> {
                  // After any other failure Nomad may have the job, and polling will tell.
                  boolean surelyAbsent =
                      failure instanceof ConnectException
                          || failure instanceof UnknownHostException
                          || failure instanceof SSLHandshakeException
                          || (failure instanceof NomadApi.Refused refused && refused.status < 500);
                  breaker(run).failed(words(failure));
                  run.purged = surelyAbsent;
                  return surelyAbsent ? handBack(run).map(true) : Future.succeededFuture(true);
                }));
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
        .filter(run -> !run.forgotten && run.order.home().equals(home))
        .forEach(this::report);
  }

  @Override
  public List<Spend.Machine> machines() {
    return runs.values().stream().filter(run -> !run.purged).map(NomadRun::describe).toList();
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
        runs.remove(run.order.run());
        notebook.erase(TOPIC, run.id, () -> {});
      }
    }
  }

  private NomadRun track(NomadRun.Saved saved) {
    NomadRun run = new NomadRun(saved);
    if (saved.outcome() == null && !saved.forgotten()) {
      run.log = parts.services().logs().openCopy(saved.order().run());
    }
    runs.put(saved.order().run(), run);
    return run;
  }

  private Future<?> poll(NomadRun run) {
    Duration period = run.purchase.tier().lease();
    if (loop.wallTime().plus(period.dividedBy(2)).isAfter(run.lease.until())) {
      Budgets.Lease before = run.lease;
      run.lease = parts.budgets().extend(before, period);
      if (!run.lease.equals(before)) {
        save(run);
      } else if (loop.wallTime().isAfter(before.until())) {
        return end(run, JobState.LOST, null, "today's budget for " + before.tenant() + " ran out");
      }
    }
    OutputStream log = requireNonNull(run.log);
    return call(
            run,
            nomad -> {
              Optional<NomadApi.Task> task = nomad.task(run.id);
              if (task.filter(NomadApi.Task::started).isPresent()) {
                try {
                  nomad.copyLog(task.get(), run.logOffset, log);
                } catch (NomadApi.Refused gone) {
                  // The client that has the log may be lost, and the job's end must still be heard.
                }
              }
              return task;
            })
        .compose(
            task ->
                task.isPresent()
                    ? follow(run, task.get())
                    : loop.wallTime().isAfter(run.placeBy)
                        ? withdraw(run)
                        : Future.succeededFuture(),
            failure ->
                failure instanceof NomadApi.Refused refused && refused.status == 404
                    ? missing(run)
                    : Future.failedFuture(failure));
  }

  private Future<Void> follow(NomadRun run, NomadApi.Task task) {
    if (task.started() && run.startedAt == null) {
      run.startedAt = loop.wallTime();
      breaker(run).worked();
      save(run);
      report(run);
    }
    Integer code = task.exitCode();
    Duration timeout = run.order.spec().timeout();
    if (task.over() && code != null) {
      return end(
          run,
          code == 0 ? JobState.SUCCEEDED : JobState.FAILED,
          code,
          code == 0 ? null : "exit code " + code);
    }
    if (task.over() && !task.started()) {
      breaker(run).failed("Nomad could not start a task: " + task.lastEvent());
    }
    if (task.over()) {
      return end(run, JobState.LOST, null, "Nomad ended it: " + task.lastEvent());
    }
    return timeout != null
            && run.startedAt != null
            && loop.wallTime().isAfter(run.startedAt.plus(timeout))
        ? end(
            run,
            JobState.TIMED_OUT,
            null,
            "it ran longer than its timeout of " + Durations.format(timeout))
        : Future.succeededFuture();
  }

  // Nomad keeps an ended job for hours, so one that it lacks before its time was never registered.
  private Future<Void> missing(NomadRun run) {
    return run.startedAt == null && loop.wallTime().isBefore(run.placeBy)
        ? handBack(run)
        : end(run, JobState.LOST, null, "Nomad no longer has it");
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
              return nomad.task(run.id);
            })
        .compose(task -> task.isEmpty() ? handBack(run) : Future.succeededFuture());
  }

  private Future<Void> handBack(NomadRun run) {
    run.forgotten = true;
    return closeLog(run)
        .compose(closed -> save(run))
        .onSuccess(
            durable -> {
              if (run.purged) {
                parts.budgets().refund(run.lease);
              }
              parts.handBack(run.order.run());
            });
  }

  private Future<Void> end(
      NomadRun run, JobState state, @Nullable Integer exitCode, @Nullable String reason) {
    run.outcome =
        new Outcome(
            state,
            exitCode,
            null,
            reason,
            null,
            run.startedAt,
            run.startedAt == null ? null : Duration.between(run.startedAt, loop.wallTime()),
            0,
            List.of());
    return closeLog(run)
        .compose(closed -> save(run))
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
              Budgets.Lease paid = run.lease;
              run.purged = true;
              run.lease =
                  new Budgets.Lease(
                      paid.tier(), paid.tenant(), paid.price(), loop.wallTime(), paid.day());
              save(run);
              parts.budgets().refund(paid);
            });
  }

  private void report(NomadRun run) {
    parts.tell(run.news());
  }

  private void step(NomadRun run, Future<?> step) {
    run.busy = true;
    step.onComplete(
        over -> {
          run.busy = false;
          run.dueMicros =
              loop.nowMicros()
                  + (over.failed() ? RETRY_MICROS : run.outcome == null ? POLL_MICROS : 0);
          if (over.failed()) {
            breaker(run).failed(words(over.cause()));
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
    OutputStream log = requireNonNullElse(run.log, OutputStream.nullOutputStream());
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
    return Future.future(durable -> notebook.put(TOPIC, run.id, run.saved(), durable::complete));
  }

  private Breaker breaker(NomadRun run) {
    return parts.breakers().apply(run.lease.tier());
  }

  private static String words(Throwable failure) {
    return failure instanceof NomadApi.Refused
        ? String.valueOf(failure.getMessage())
        : "Nomad is out of reach: " + failure.getMessage();
  }
}
