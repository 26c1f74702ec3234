package dev.edgewise.node.core.drain;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.core.home.Heir;
import dev.edgewise.node.core.home.Home;
import dev.edgewise.node.core.home.LeavingJobs;
import dev.edgewise.node.core.home.OpenJob;
import dev.edgewise.node.core.home.Submissions;
import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Belongings;
import dev.edgewise.node.core.port.Custody;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.job.StoredFile;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.run.Sizes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Gives a draining home's jobs to an heir, a batch at a time, and takes those of other homes. */
public final class Handover {
  /* An unfinished job is journalled as leaving before its heir hears of it, and as moved after the
   * heir has journalled it. Between the two it can only be sent again, so it never has two homes
   * that would both run it. */

  private static final long ROUND_MICROS = 200_000;
  private static final int BATCH_JOBS = 500;
  private static final long BATCH_BYTES = 1 << 20;

  /** What a hand-over is built from. A node is trusted unless it has been revoked. */
  public record Parts(
      Loop loop,
      Peers peers,
      PeerCalls calls,
      JobStore store,
      JobFiles files,
      Home home,
      Submissions submissions,
      List<Belongings> belongings,
      BooleanSupplier workerIsIdle,
      Predicate<String> trusted) {}

  private final Parts parts;
  private final String name;
  private final Peers peers;
  private final Home home;
  private final LeavingJobs leavingJobs;
  private final Custody custody;
  private final Deque<Belongings> notHandedOver;
  private boolean active;
  private boolean journalEmpty;
  private long handedOver;

  /** Null unless the node is draining. */
  private @Nullable String heir;

  private @Nullable String lastRefusal;

  public Handover(Parts parts) {
    this.parts = parts;
    this.peers = parts.peers();
    this.home = parts.home();
    this.leavingJobs = home.leaving();
    this.custody = home.custody();
    this.notHandedOver = new ArrayDeque<>(parts.belongings());
    this.name = peers.self().name();
  }

  /** Finishes any hand-over that a restart cut short. */
  public void resume() {
    if (!active) {
      active = true;
      round();
    }
  }

  /** Takes the jobs of a node that is leaving, with their files. Repeating it changes nothing. */
  public void adopt(Queries.Adopt offer, Reply<Boolean> reply) {
    List<StoredFile> files = offer.jobs().stream().flatMap(StoredFile::of).toList();
    parts
        .files()
        .inherit(
            offer.from(),
            files,
            reply.after(copied -> custody.prepare(files, () -> journal(offer, reply))));
  }

  /** Chooses the heir, or refuses if there is none. Call {@link #resume} afterwards. */
  void begin() {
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
  }

  Optional<String> heir() {
    return Optional.ofNullable(heir);
  }

  long handedOver() {
    return handedOver;
  }

  boolean isDone() {
    return heir != null && journalEmpty && home.jobs().size() == 0 && notHandedOver.isEmpty();
  }

  Optional<String> obstacle() {
    return chooseHeir().isEmpty()
        ? Optional.of("no other node is up and not draining, to take its jobs")
        : Optional.ofNullable(lastRefusal)
            .or(
                () ->
                    custody.isInDoubt()
                        ? Optional.of("it cannot tell whether its standby has taken over its jobs")
                        : leavingJobs.obstacle());
  }

  private void journal(Queries.Adopt offer, Reply<Boolean> reply) {
    List<JobRecord> ended =
        offer.jobs().stream()
            .filter(job -> job.history().isOver())
            .map(job -> parts.submissions().clearOfTasks(offer.from(), job))
            .toList();
    List<JobRecord> open = offer.jobs().stream().filter(job -> !job.history().isOver()).toList();
    if (custody.isInDoubt()) {
      reply.refuse(new EdgewiseException(503, name + " has its own jobs parked"));
    } else if (heir != null && !ended.isEmpty()) {
      // They could be sent straight back, and each node would then take the other to have them.
      reply.refuse(
          new EdgewiseException(
              503, name + " is draining too; another node must be up to take the jobs"));
    } else if (ended.stream().anyMatch(this::isStillLeaving)) {
      // Its hand-over would go on, and mark the copy that came back as moved.
      reply.refuse(new EdgewiseException(503, name + " is itself handing on a job of that id"));
    } else if (ended.stream().anyMatch(parts.submissions()::isClaimed)) {
      reply.refuse(new EdgewiseException(503, name + " is itself accepting a job of that id"));
    } else {
      journalEmpty = false;
      ended.forEach(job -> home.reserveKey(job.key()));
      Reply<Boolean> written = reply.afterAll(1 + open.size(), true);
      // A round may have found the journal empty while these writes were on their way.
      Reply<Boolean> each =
          written.mapping(
              durable -> {
                journalEmpty = false;
                return true;
              });
      parts.store().tryAppend(new JournalRecord.AdoptJobs(offer.from(), ended), each);
      open.forEach(
          job -> parts.submissions().adopt(offer.from(), job, each.mapping(adopted -> true)));
    }
  }

  private boolean isStillLeaving(JobRecord arriving) {
    return home.jobs()
        .accepted(arriving.tenant(), arriving.id())
        .filter(own -> own.durable().history().stage() instanceof Stage.Leaving)
        .isPresent();
  }

  private void round() {
    if (custody.isInDoubt()) {
      nextRound(null);
      return;
    }
    if (heir != null) {
      Optional<Heir> chosen = chooseHeir();
      heir = chosen.map(Heir::name).orElse(heir);
      leavingJobs.promiseTo(chosen.orElse(null));
    }
    leavingJobs.losePromisedTo(parts.trusted().negate());
    List<OpenJob> leaving = nextBatch();
    if (!leaving.isEmpty()) {
      send(
          leaving.get(0).heir(),
          leaving.stream().map(OpenJob::durable).toList(),
          () -> leaving.forEach(leavingJobs::handedOver));
    } else if (heir == null) {
      active = false;
    } else if (home.jobs().size() == 0) {
      // Finished jobs go last, so that their owners find them here for as long as possible.
      parts
          .store()
          .finishedJobs(
              new JobFilter(null, null, Long.MAX_VALUE, BATCH_JOBS, JobFilter.Criteria.WITH_TASKS),
              BATCH_BYTES,
              Reply.of(this::sendFinished, this::nextRound));
    } else {
      nextRound(null);
    }
  }

  private void nextRound(@Nullable EdgewiseException refusal) {
    lastRefusal = refusal == null ? null : refusal.getMessage();
    parts.loop().after(ROUND_MICROS, this::round);
  }

  /** Returns jobs that are promised to one heir, and to one that is up if there is such. */
  private List<OpenJob> nextBatch() {
    Collection<OpenJob> leaving = leavingJobs.all();
    String to =
        leaving.stream()
            .map(OpenJob::heir)
            .filter(each -> !peers.isDown(each))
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

  private void sendFinished(JobStore.Finished page) {
    journalEmpty = page.jobs().isEmpty();
    if (journalEmpty) {
      sendBelongings();
    } else {
      send(requireNonNull(heir), page.jobs(), () -> {});
    }
  }

  private void sendBelongings() {
    Belongings next = notHandedOver.peek();
    if (next == null || (next.growWithAttempts() && !parts.workerIsIdle().getAsBoolean())) {
      nextRound(null);
      return;
    }
    next.handTo(
        chooseHeir(next.protocol()).map(Heir::name).orElse(null),
        Reply.of(
            durable -> {
              notHandedOver.remove();
              sendBelongings();
            },
            this::nextRound));
  }

  private void send(String to, List<JobRecord> jobs, Runnable moved) {
    parts
        .calls()
        .ask(
            to,
            new Queries.Adopt(name, jobs),
            Reply.of(adopted -> markMoved(jobs, to, moved), this::nextRound));
  }

  /** Their ids stay taken here for as long as those of finished jobs do. */
  private void markMoved(List<JobRecord> jobs, String to, Runnable moved) {
    for (JobRecord job : jobs) {
      parts
          .store()
          .append(new JournalRecord.UpdateJob(job.key(), job.history().move(to), null), () -> {});
    }
    parts
        .store()
        .afterWrites(
            () -> {
              if (custody.isInDoubt()) {
                nextRound(null);
                return;
              }
              moved.run();
              handedOver += jobs.size();
              lastRefusal = null;
              parts.loop().after(0, this::round);
            });
  }

  private Optional<Heir> chooseHeir() {
    return chooseHeir(0);
  }

  /** Prefers a node of this site, and then the heir that it has. */
  Optional<Heir> chooseHeir(int leastProtocol) {
    return peers.all().stream()
        .filter(peer -> peer.unavailable().isEmpty())
        .map(Peer::profile)
        .filter(peer -> peer.rental() == null && peer.protocol().version() >= leastProtocol)
        .map(
            peer -> new Heir(peer.name(), peer.site().equals(peers.self().site()), peer.protocol()))
        .min(
            Comparator.<Heir, Boolean>comparing(peer -> !peer.inSameSite())
                .thenComparing(peer -> !peer.name().equals(heir)));
  }
}
