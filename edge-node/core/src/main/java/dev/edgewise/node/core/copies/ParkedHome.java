package dev.edgewise.node.core.copies;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.Job;
import dev.edgewise.node.core.home.Inheritance;
import dev.edgewise.node.core.home.JobName;
import dev.edgewise.node.core.peers.RunOwners;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Recovered;
import dev.edgewise.node.model.journal.TaskNotes;
import dev.edgewise.node.model.peer.Takeover;
import dev.edgewise.node.model.run.RunId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Stops and resumes this home's work while it is in doubt, and gives up what a successor has. */
final class ParkedHome {
  private static final int MAX_UNANSWERED = 10_000;

  private final Copies.Parts node;
  private final Copies.Work work;
  private final FinishedHandIn finished;
  private final Runnable announce;

  /** The last step tells the workers what this node owns. */
  ParkedHome(Copies.Parts node, Copies.Work work, FinishedHandIn finished, Runnable announce) {
    this.node = node;
    this.work = work;
    this.finished = finished;
    this.announce = announce;
  }

  /** Takes up the journal at a start. The jobs up to a key are parked, unless that is null. */
  void recover(Recovered journal, long highestKey, @Nullable Long parkedUpTo) {
    work.home().reserveKey(highestKey);
    work.home().recover(journal, requireNonNullElse(parkedUpTo, Long.MIN_VALUE));
    node.duties().inDoubt(parkedUpTo != null);
  }

  /** Returns a key that is above every job's so far, and below every later one's. */
  long keyAbove(long ceiling) {
    return work.home().reserveKey(ceiling);
  }

  /** The predicate holds for the runs whose starts were waiting for the standby. */
  void park(Predicate<RunId> waiting) {
    work.home().park(work.isUnjournalled());
    work.worker().forgetUnlaunched(waiting);
    node.duties().inDoubt(true);
  }

  void resume(Recovered journal, long parkedUpTo) {
    announce.run();
    work.home().resume(journal, parkedUpTo);
    work.handover().resume();
    node.duties().inDoubt(false);
  }

  /**
   * Finds the parked jobs that the copy lacked, and that their clients have since sent to the
   * successor for want of an answer.
   */
  void findResent(Recovered journal, long parkedUpTo, Takeover takeover, Reply<Set<Long>> keys) {
    List<JobRecord> latest =
        journal.unfinishedJobs().stream()
            .filter(
                job ->
                    job.key() > takeover.lastKey()
                        && job.key() <= parkedUpTo
                        && job.array().isEmpty())
            .sorted(Comparator.comparingLong(JobRecord::key).reversed())
            .limit(node.peers().hasLeft(takeover.owner().name()) ? 0 : MAX_UNANSWERED)
            .toList();
    Set<Long> resent = new HashSet<>();
    Reply<Boolean> each = keys.<Boolean>mapping(all -> resent).afterAll(latest.size() + 1, true);
    for (JobRecord job : latest) {
      node.calls()
          .ask(
              takeover.owner().name(),
              new Queries.GetJob(job.tenant(), job.id(), Duration.ZERO),
              Reply.of(
                  found -> each.ok(isResent(job, found.job()) && resent.add(job.key())),
                  refusal -> {
                    if (refusal.status() == 404) {
                      each.ok(false);
                    } else {
                      each.refuse(refusal);
                    }
                  }));
    }
    each.ok(true);
  }

  /**
   * The very same submission is no repeat: the successor is still handing that one to this home.
   */
  private static boolean isResent(JobRecord parked, Job atSuccessor) {
    return atSuccessor.spec().equals(parked.spec())
        && !atSuccessor.submittedAt().equals(parked.submittedAt());
  }

  /** Returns the records that leave this home only what its successor lacks. */
  List<JournalRecord> handIn(
      Recovered journal, long parkedUpTo, Takeover takeover, Set<Long> resent) {
    Predicate<JobRecord> isTaken =
        job -> job.key() <= takeover.lastKey() || resent.contains(job.key());
    String successor = takeover.owner().name();
    List<JobRecord> parked =
        journal.unfinishedJobs().stream().filter(job -> job.key() <= parkedUpTo).toList();
    List<JobRecord> arrays =
        parked.stream().filter(job -> isTaken.test(job) && job.spec().hasTasks()).toList();
    Set<JobName> arrayNames = arrays.stream().map(JobName::of).collect(Collectors.toSet());
    List<JournalRecord> records = new ArrayList<>();
    for (JobRecord job : parked) {
      if (isTaken.test(job)
          || job.array()
              .filter(id -> arrayNames.contains(new JobName(job.tenant(), id)))
              .isPresent()) {
        records.add(new JournalRecord.UpdateJob(job.key(), job.history().move(successor), null));
      } else if (!takeover.stale()
          && job.history().stage() instanceof Stage.Dispatched out
          && takeover.covers(out.run())) {
        // The standby never confirmed the job, so no worker was told to start it.
        records.add(new JournalRecord.UpdateJob(job.key(), job.history().decline(), null));
      }
    }
    Set<String> arrayKeys =
        arrays.stream().map(array -> Long.toString(array.key())).collect(Collectors.toSet());
    journal.notes().all().stream()
        .filter(note -> TaskNotes.arrayOf(note).filter(arrayKeys::contains).isPresent())
        .forEach(note -> records.add(new JournalRecord.EraseNote(note.topic(), note.name())));
    work.schedules().promiseAllTo(successor);
    records.add(finished.begin(takeover));
    return records;
  }

  /**
   * Returns the records by which this home takes its jobs back from a standby that may have run
   * them.
   */
  List<JournalRecord> reclaim(Recovered journal, Takeover takeover, String standby) {
    List<JournalRecord> records =
        new ArrayList<>(List.of(RunOwners.TAKEN.put(takeover.name(), takeover)));
    List<JobRecord> parked =
        journal.unfinishedJobs().stream().filter(job -> job.key() <= takeover.lastKey()).toList();
    for (JobRecord job : parked) {
      // To write a leaving job again could undo a hand-over that was completed after the read.
      if (!(job.history().stage() instanceof Stage.Leaving)) {
        JobRecord presumed = Inheritance.fromStaleCopy(job, standby, node.loop().wallTime());
        records.add(new JournalRecord.UpdateJob(job.key(), presumed.history(), null));
      }
    }
    records.addAll(Inheritance.stoppedCursors(parked, journal.notes(), standby));
    work.schedules().skipUntilNow();
    return records;
  }
}
