package dev.edgewise.node.service;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.node.calls.Calls;
import dev.edgewise.node.calls.Query;
import dev.edgewise.node.calls.Refusals;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.home.JobRecord;
import dev.edgewise.node.home.OpenJob;
import dev.edgewise.node.home.Stage;
import dev.edgewise.node.journal.JobFilter;
import dev.edgewise.node.journal.Journal;
import dev.edgewise.node.peers.Peer;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.NodeLoad;
import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.protocol.Sizes;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Drains this node and hands its jobs to another, so that it can leave for good. */
public final class Departure {
  private static final long ROUND_MICROS = 200_000;
  private static final int BATCH_JOBS = 500;
  private static final long BATCH_BYTES = 1 << 20;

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

  public Departure(Core core, Loop loop, Journal journal, Calls calls) {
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
    NodeLoad load = core.worker().report().load();
    return new Admin.DrainStatus(
        name,
        isDone(),
        core.home().jobs().size(),
        load.queued() + load.running() + load.paused(),
        handedOver,
        requireNonNull(heir),
        obstacle == null && core.worker().isIdle() && core.worker().holdsOutcomes()
            ? "it holds results that their homes have yet to take"
            : obstacle);
  }

  /** Returns whether the node is drained, and no job or outcome depends on it any more. */
  public boolean isDone() {
    return draining
        && journalEmpty
        && core.home().jobs().size() == 0
        && core.worker().isIdle()
        && !core.worker().holdsOutcomes();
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

  private void round() {
    if (draining) {
      chooseHeir()
          .ifPresent(
              chosen -> {
                heir = chosen;
                core.home().releaseUnplaced(chosen);
              });
    }
    List<OpenJob> leaving = core.home().leaving().stream().limit(BATCH_JOBS).toList();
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

  private Future<?> handOverOpen(List<OpenJob> leaving) {
    Stage stage = leaving.get(0).durable().history().stage();
    List<OpenJob> batch = new ArrayList<>();
    long bytes = 0;
    for (OpenJob job : leaving) {
      if (bytes < BATCH_BYTES && job.durable().history().stage().equals(stage)) {
        batch.add(job);
        bytes += Sizes.of(job.durable().spec());
      }
    }
    return handOver(((Stage.Leaving) stage).heir(), batch.stream().map(OpenJob::durable).toList())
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
        .compose(adopted -> Future.<Void>future(deleted -> journal.delete(jobs, deleted::complete)))
        .onSuccess(deleted -> handedOver += jobs.size());
  }

  /** Keeps the heir while it can take jobs, and else prefers a node of this site. */
  private Optional<String> chooseHeir() {
    return core.peers().all().stream()
        .filter(peer -> peer.isUp() && peer.entry().load().intake() == NodeLoad.Intake.OPEN)
        .map(Peer::profile)
        .min(
            Comparator.<NodeProfile, Boolean>comparing(peer -> !peer.name().equals(heir))
                .thenComparing(peer -> !peer.site().equals(core.profile().site())))
        .map(NodeProfile::name);
  }
}
