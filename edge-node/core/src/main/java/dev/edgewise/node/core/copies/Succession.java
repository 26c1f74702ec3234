package dev.edgewise.node.core.copies;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.home.Inheritance;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.peers.RunOwners;
import dev.edgewise.node.core.port.Duties;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.NodeStore;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.schedule.ScheduleHandover;
import dev.edgewise.node.core.secret.Secrets;
import dev.edgewise.node.model.copy.Term;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.journal.CopyRow;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.RetentionHold;
import dev.edgewise.node.model.peer.Member;
import dev.edgewise.node.model.peer.Takeover;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.model.run.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One try at moving a dead home's jobs from a copy into this node's own journal. It may be cut
 * short at any step, and tried again.
 */
final class Succession {
  /* The finished jobs go first, a page at a time, since the others may need them. The unfinished
   * ones then go in one write, with their arrays' notes and the record of the takeover. So neither
   * this node's disk nor its standby's ever has a part of a graph or of an array.
   *
   * It goes ahead also while this node's own jobs are parked, or two nodes that took over each other
   * would each wait for the other to finish. */

  private static final Logger LOG = LoggerFactory.getLogger(Succession.class);

  // A job is in memory in several forms at once while it is taken over.
  private static final long HEAP_PER_JOB = 4 << 10;
  private static final long HEAP_PER_BYTE = 4;

  /**
   * What it is built from.
   *
   * @param handInFirst see {@link Resumption#handInFirst}
   * @param learn hears of the takeovers once the jobs are this node's, and before they go on
   */
  record Parts(
      Loop loop,
      Peers peers,
      CopiedJournal journal,
      RunOwners owners,
      Duties duties,
      Secrets secrets,
      long maxHeapBytes,
      Inheritance inheritance,
      ScheduleHandover schedules,
      Predicate<Takeover> handInFirst,
      Consumer<List<Takeover>> learn) {}

  private final Parts parts;
  private final CopiedJournal journal;
  private final Peers peers;
  private final HeldCopy copy;
  private final Term term;
  private final String from;
  private final boolean stale;
  private final Reply<Takeover> done;
  private final List<JobRecord> unfinished = new ArrayList<>();
  private final List<JournalRecord.PutNote> notes = new ArrayList<>();
  private long lastKey;
  private long heapBytes;

  Succession(Parts parts, HeldCopy copy, Reply<Takeover> done) {
    this.parts = parts;
    this.copy = copy;
    this.done = done;
    peers = parts.peers();
    journal = parts.journal();
    term = copy.term();
    from = term.home().name();
    stale = copy.saved.stale();
  }

  void begin() {
    Optional<String> obstacle = parts.inheritance().obstacle();
    if (obstacle.isPresent()) {
      done.refuse(new EdgewiseException(503, obstacle.get()));
    } else {
      readPages(Long.MIN_VALUE, this::survey, done.after(all -> takeDuties()));
    }
  }

  private void takeDuties() {
    parts.duties().inherit(from, new Notes(notes), done.after(taken -> takeJobs()));
  }

  private void readPages(
      long afterKey, BiConsumer<List<CopyRow>, Reply<Boolean>> step, Reply<Boolean> all) {
    NodeStore disk = journal.disk();
    disk.copyRows(
        copy.saved.number(),
        afterKey,
        null,
        all.after(
            (List<CopyRow> rows) -> {
              if (rows.isEmpty()) {
                all.ok(true);
              } else {
                step.accept(
                    rows, all.after(page -> readPages(rows.get(rows.size() - 1).key(), step, all)));
              }
            }));
  }

  private void survey(List<CopyRow> rows, Reply<Boolean> read) {
    CopyFormat.notesIn(rows).forEach(notes::add);
    for (CopyFormat.CopiedJob copied :
        CopyFormat.jobsIn(
            rows,
            key -> LOG.error("The copy of {}'s job with the key {} cannot be read", from, key))) {
      lastKey = Math.max(lastKey, copied.job().key());
      Optional.of(asInherited(copied))
          .filter(job -> !job.history().isOver())
          .ifPresent(
              job -> {
                unfinished.add(job);
                heapBytes += HEAP_PER_JOB + HEAP_PER_BYTE * Sizes.of(job.spec());
              });
    }
    if (heapBytes > parts.maxHeapBytes()) {
      // A node that ran out of memory would try again at each start.
      read.refuse(
          new EdgewiseException(
              503,
              "its heap is too small for %,d or more unfinished jobs; start it with a larger -Xmx in EDGEWISE_JAVA_OPTS"
                  .formatted(unfinished.size())));
    } else {
      read.ok(true);
    }
  }

  /** Decides what is known of the attempt that a job was at. */
  private JobRecord asInherited(CopyFormat.CopiedJob copied) {
    JobRecord job = copied.job();
    JobHistory history = job.history();
    if (job.spec().stay() == JobSpec.Stay.SITE && !copy.saved.site().equals(peers.self().site())) {
      return Inheritance.lost(
          job,
          "%s was taken over from another site, and the job must stay in %s"
              .formatted(from, copy.saved.site()),
          parts.loop().wallTime());
    }
    if (stale) {
      return Inheritance.fromStaleCopy(job, from, parts.loop().wallTime());
    }
    return history.stage() instanceof Stage.Dispatched out
            && wasWaitingAtHome(job, out)
            && !out.run().equals(copied.started())
        ? job.with(history.decline())
        : job;
  }

  /** A home starts a job in its own slots only once its standby knows of that. */
  private boolean wasWaitingAtHome(JobRecord job, Stage.Dispatched out) {
    RunId run = out.run();
    return Member.of(out.node(), out.store()).equals(term.home())
        && run.home().equals(from)
        && run.epoch() >= term.firstEpoch()
        && run.epoch() <= term.lastEpoch()
        && out.cloudOffer() == null
        && (job.spec().workers() == null
            || job.history().runOf(job.history().attempt()).orElseThrow().skipsController());
  }

  private void takeJobs() {
    Takeover takeover =
        new Takeover(
            term.home(),
            term.firstEpoch(),
            term.lastEpoch(),
            term.copy(),
            lastKey,
            peers.member(),
            1,
            stale,
            false);
    if (parts.owners().of(from).stream().anyMatch(known -> known.name().equals(takeover.name()))) {
      takeTheRest(takeover);
      return;
    }
    List<Takeover> earlier =
        new Notes(notes)
            .under(RunOwners.TAKEN).stream()
                .filter(taken -> taken.owner().equals(term.home()))
                .toList();
    if (earlier.stream().anyMatch(parts.handInFirst())) {
      done.refuse(
          new EdgewiseException(
              503, "it is still giving up the jobs that " + from + " took over from it"));
      return;
    }
    List<Takeover> all =
        Stream.concat(
                earlier.stream().map(taken -> taken.passedTo(peers.member(), stale)),
                Stream.of(takeover))
            .toList();
    parts
        .inheritance()
        .begin(
            from,
            unfinished,
            done.after((Inheritance.Claim claim) -> takeFinished(claim, takeover, all)));
  }

  /** The list has this takeover, and those that the dead home had itself carried out. */
  private void takeFinished(Inheritance.Claim claim, Takeover takeover, List<Takeover> all) {
    // Until the jobs that wait are written, retention cannot know which finished ones they need.
    journal.put(RetentionHold.TOPIC, takeover.name(), true);
    readPages(
        Long.MIN_VALUE,
        (rows, page) -> claim.adopt(finishedIn(rows), page),
        done.following(claim::release).after(adopted -> takeUnfinished(claim, takeover, all)));
  }

  private void takeUnfinished(Inheritance.Claim claim, Takeover takeover, List<Takeover> all) {
    claim.merge(
        new Notes(notes),
        stale,
        all.stream().<JournalRecord>map(each -> RunOwners.TAKEN.put(each.name(), each)).toList(),
        () -> parts.learn().accept(all),
        done.<Boolean>after(merged -> takeTheRest(takeover)).following(claim::release));
  }

  private List<JobRecord> finishedIn(List<CopyRow> rows) {
    return CopyFormat.jobsIn(rows, reported -> {}).stream()
        .map(this::asInherited)
        .filter(job -> job.history().stage() instanceof Stage.Ended)
        .toList();
  }

  private void takeTheRest(Takeover takeover) {
    journal.erase(RetentionHold.TOPIC, takeover.name());
    parts.secrets().becomeKeeper(from);
    parts.schedules().takeOver(from, copy.saved.site(), new Notes(notes), stale);
    journal.afterWrites(() -> done.ok(takeover));
  }
}
