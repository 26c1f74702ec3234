package dev.edgewise.node.service;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.node.calls.Calls;
import dev.edgewise.node.calls.Query;
import dev.edgewise.node.calls.Refusals;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.home.Heir;
import dev.edgewise.node.home.JobRecord;
import dev.edgewise.node.home.OpenJob;
import dev.edgewise.node.home.Stage;
import dev.edgewise.node.journal.JobFilter;
import dev.edgewise.node.journal.Journal;
import dev.edgewise.node.peers.Peer;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.NodeLoad;
import dev.edgewise.node.protocol.Sizes;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Drains this node and hands its jobs to another, so that it can leave for good. */
public final class Departure {
  private static final long ROUND_MICROS = 200_000;
  private static final int BATCH_JOBS = 500;
  private static final long BATCH_BYTES = 1 << 20;

  private final Predicate<String> trusted;
  private final Core core;
  private final Loop loop;
  private final Journal journal;
  private final Calls calls;
  private boolean draining;
  private boolean active;
  private boolean journalEmpty;
  private long handedOver;
  private @Nullable String heir;
  private @Nullable String obstacle;

  /** A node is trusted unless it has been revoked. */
  public Departure(Core core, Loop loop, Journal journal, Calls calls, Predicate<String> trusted) {
    this.trusted = trusted;
    this.core = core;
    this.loop = loop;
    this.journal = journal;
    this.calls = calls;
  }

  /** Finishes any hand-over that a restart cut short. */
  public void resume() {
    if (!active) {
      active = true;
      round();
    }
  }

  /** Begins the drain, unless it has begun, and says how far it is. */
  public Admin.DrainStatus drain() {
    String name = core.profile().name();
    if (!draining) {
      heir =
          chooseHeir()
              .map(Heir::name)
              .orElseThrow(
                  () ->
                      new EdgewiseException(
                          409,
                          "no other node is up to take "
                              + name
                              + "'s jobs; to stop it and keep them, send it SIGTERM"));
      draining = true;
      core.drain("it is draining");
      resume();
    }
    NodeLoad load = core.worker().server().report().load();
    return new Admin.DrainStatus(
        name,
        isDone(),
        core.home().jobs().size(),
        load.queued() + load.running() + load.paused(),
        handedOver,
        requireNonNull(heir),
        isDone() ? null : whatHoldsItUp().orElse(null));
  }

  private Optional<String> whatHoldsItUp() {
    if (chooseHeir().isEmpty()) {
      return Optional.of("no other node is up and not draining, to take its jobs");
    }
    boolean holdsResults =
        core.worker().isIdle() && core.worker().holdings().holdsOutcomesFor(trusted);
    return Optional.ofNullable(obstacle)
        .or(core.home()::obstacleToLeaving)
        .or(
            () ->
                holdsResults
                    ? Optional.of("it holds results that their homes have yet to take")
                    : Optional.empty());
  }

  /** Returns whether the node is drained, and no job or outcome depends on it any more. */
  public boolean isDone() {
    return draining
        && journalEmpty
        && core.home().jobs().size() == 0
        && core.marshal().isIdle()
        && core.worker().isIdle()
        && !core.worker().holdings().holdsOutcomesFor(trusted);
  }

  /** Takes the jobs of a node that is leaving. Repeating it changes nothing. */
  Future<Boolean> adopt(String from, List<JobRecord> jobs) {
    Map<Boolean, List<JobRecord>> byEnded =
        jobs.stream()
            .collect(
                Collectors.partitioningBy(job -> job.history().stage() instanceof Stage.Ended));
    List<JobRecord> ended = requireNonNull(byEnded.get(true));
    if (draining && !ended.isEmpty()) {
      // They could be sent straight back, and each end would delete its copy on the other's word.
      throw new EdgewiseException(
          503,
          core.profile().name() + " is draining too; another node must be up to take the jobs");
    }
    if (ended.stream().anyMatch(this::isStillLeaving)) {
      // Its hand-over would go on, and mark the copy that came back as moved.
      throw new EdgewiseException(
          503, core.profile().name() + " is itself handing on a job of that id");
    }
    journalEmpty = false;
    ended.forEach(job -> core.home().reserveKey(job.key()));
    List<Future<?>> writes = new ArrayList<>();
    writes.add(Refusals.<Boolean>future(reply -> journal.adoptFinished(from, ended, reply)));
    requireNonNull(byEnded.get(false))
        .forEach(
            job ->
                writes.add(
                    Refusals.<Job>future(reply -> core.submissions().adopt(from, job, reply))));
    return Future.join(writes).map(true).andThen(written -> journalEmpty = false);
  }

  private boolean isStillLeaving(JobRecord arriving) {
    return core.home()
        .jobs()
        .accepted(arriving.tenant(), arriving.id())
        .filter(own -> own.durable().history().stage() instanceof Stage.Leaving)
        .isPresent();
  }

  private void round() {
    if (draining) {
      Optional<Heir> chosen = chooseHeir();
      heir = chosen.map(Heir::name).orElse(heir);
      core.home().handOverTo(chosen.orElse(null));
    }
    core.home().loseLeavingTo(trusted.negate());
    List<OpenJob> leaving = nextBatch();
    if (leaving.isEmpty() && !draining) {
      active = false;
      return;
    }
    long before = handedOver;
    // Finished jobs go last, so that their owners find them here for as long as possible.
    Future<?> step =
        !leaving.isEmpty()
            ? handOverOpen(leaving)
            : core.home().jobs().size() == 0 ? handOverFinished() : Future.succeededFuture();
    step.onComplete(
        done -> {
          obstacle = done.failed() ? done.cause().getMessage() : null;
          loop.after(handedOver > before ? 0 : ROUND_MICROS, this::round);
        });
  }

  /** Returns jobs that are promised to one heir, and to one that is up if there is such. */
  private List<OpenJob> nextBatch() {
    Collection<OpenJob> leaving = core.home().leaving();
    String to =
        leaving.stream()
            .map(OpenJob::heir)
            .filter(each -> !calls.isDown(each))
            .findFirst()
            .or(() -> leaving.stream().map(OpenJob::heir).findFirst())
            .orElse("");
    List<OpenJob> batch = new ArrayList<>();
    long bytes = 0;
    for (Iterator<OpenJob> rest = leaving.iterator();
        rest.hasNext() && batch.size() < BATCH_JOBS && bytes < BATCH_BYTES; ) {
      OpenJob job = rest.next();
      if (job.heir().equals(to)) {
        batch.add(job);
        bytes += Sizes.of(job.durable().spec());
      }
    }
    return batch;
  }

  private Future<?> handOverOpen(List<OpenJob> batch) {
    return handOver(batch.get(0).heir(), batch.stream().map(OpenJob::durable).toList())
        .onSuccess(gone -> batch.forEach(core.home()::handedOver));
  }

  private Future<?> handOverFinished() {
    return Refusals.<Journal.Finished>future(
            reply ->
                journal.finishedJobs(
                    new JobFilter(null, null, Long.MAX_VALUE, BATCH_JOBS), BATCH_BYTES, reply))
        .compose(
            page -> {
              journalEmpty = page.jobs().isEmpty();
              return journalEmpty
                  ? Future.succeededFuture()
                  : handOver(requireNonNull(heir), page.jobs());
            });
  }

  private Future<Void> handOver(String to, List<JobRecord> jobs) {
    return calls
        .ask(to, new Query.Adopt(core.profile().name(), jobs))
        .compose(
            adopted -> Future.<Void>future(marked -> journal.moved(jobs, to, marked::complete)))
        .onSuccess(marked -> handedOver += jobs.size());
  }

  /** Prefers a node of this site, and then the heir that it has. */
  private Optional<Heir> chooseHeir() {
    return core.peers().all().stream()
        .filter(peer -> peer.isUp() && peer.entry().load().intake() == NodeLoad.Intake.OPEN)
        .map(Peer::profile)
        .filter(peer -> peer.rental() == null)
        .map(peer -> new Heir(peer.name(), peer.site().equals(core.profile().site())))
        .min(
            Comparator.<Heir, Boolean>comparing(peer -> !peer.inSameSite())
                .thenComparing(peer -> !peer.name().equals(heir)));
  }
}
