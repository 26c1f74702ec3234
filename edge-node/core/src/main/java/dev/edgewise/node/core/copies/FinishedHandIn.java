package dev.edgewise.node.core.copies;

import dev.edgewise.api.JobState;
import dev.edgewise.node.core.port.Custody;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.copy.CopyQueries;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.peer.Takeover;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lets a home that was taken over forget the finished jobs that its successor has too. It keeps
 * those that it alone knows of, or knows to have ended otherwise.
 */
final class FinishedHandIn {
  private static final Topic<Takeover> TOPIC = new Topic<>("hand-in", Takeover.class);
  private static final int PAGE_JOBS = 500;
  private static final long PAGE_BYTES = 1 << 20;

  private final Copies.Parts parts;
  private final CopiedJournal journal;
  private final Custody custody;
  private final Deque<Takeover> due = new ArrayDeque<>();
  private long beforeKey = Long.MAX_VALUE;
  private boolean busy;

  FinishedHandIn(Copies.Parts parts, Custody custody) {
    this.parts = parts;
    this.custody = custody;
    journal = parts.journal();
    parts.calls().serve(CopyQueries.Compare.class, this::compare);
  }

  void recover(Notes notes) {
    due.addAll(notes.under(TOPIC));
  }

  /** Returns the record that makes it outlast a restart. */
  JournalRecord begin(Takeover takeover) {
    due.add(takeover);
    return TOPIC.put(takeover.name(), takeover);
  }

  /** Call it a few times a second. */
  void tick() {
    Takeover begun = due.peek();
    if (busy || begun == null || custody.isInDoubt()) {
      return;
    }
    String successor =
        parts.owners().of(begun.home().name()).stream()
            .filter(known -> known.name().equals(begun.name()))
            .findFirst()
            .orElse(begun)
            .owner()
            .name();
    if (successor.equals(begun.home().name())
        || !parts.trusted().test(successor)
        || parts.peers().hasLeft(successor)) {
      finish();
    } else if (!parts.peers().isDown(successor)) {
      busy = true;
      long changes = journal.finishedChanges();
      journal.finishedJobs(
          new JobFilter(
              null,
              null,
              Math.min(beforeKey, begun.lastKey() + 1),
              PAGE_JOBS,
              JobFilter.Criteria.WITH_TASKS),
          PAGE_BYTES,
          Reply.of(page -> send(page.jobs(), successor, changes), refusal -> busy = false));
    }
  }

  private void send(List<JobRecord> jobs, String successor, long changesAtReading) {
    if (jobs.isEmpty()) {
      busy = false;
      finish();
      return;
    }
    List<CopyQueries.Ending> endings =
        jobs.stream()
            .map(
                job ->
                    new CopyQueries.Ending(
                        job.key(),
                        job.tenant(),
                        job.id(),
                        job.submittedAt(),
                        stateOf(job),
                        job.history().homesBefore().size(),
                        job.history().rerunAs()))
            .toList();
    parts
        .calls()
        .ask(
            successor,
            new CopyQueries.Compare(parts.peers().self().name(), endings),
            Reply.of(
                kept -> {
                  if (journal.finishedChanges() != changesAtReading) {
                    // Meanwhile one may have been run again, or have come back and be nowhere else.
                    busy = false;
                    return;
                  }
                  Set<Long> keys = Set.copyOf(kept.keys());
                  jobs.stream()
                      .filter(job -> keys.contains(job.key()))
                      .forEach(
                          job ->
                              journal.append(
                                  new JournalRecord.UpdateJob(
                                      job.key(), job.history().move(successor), null),
                                  () -> {}));
                  journal.afterWrites(
                      () -> {
                        // In doubt, those writes may have been dropped.
                        beforeKey =
                            custody.isInDoubt() ? beforeKey : jobs.get(jobs.size() - 1).key();
                        busy = false;
                        tick();
                      });
                },
                refusal -> busy = false));
  }

  private void finish() {
    journal.erase(TOPIC, due.remove().name());
    beforeKey = Long.MAX_VALUE;
  }

  private void compare(CopyQueries.Compare query, Reply<CopyQueries.Kept> reply) {
    List<Long> keys = new ArrayList<>();
    Reply<Boolean> each =
        reply
            .<Boolean>mapping(all -> new CopyQueries.Kept(keys))
            .afterAll(query.jobs().size(), true);
    for (CopyQueries.Ending ending : query.jobs()) {
      Reply<Boolean> found = each.mapping((Boolean has) -> has && keys.add(ending.key()));
      has(
          ending,
          ending.id(),
          query.home(),
          found.after(
              (Boolean has) -> {
                if (has) {
                  found.ok(true);
                } else {
                  has(ending, JobRecord.renamed(ending.id(), query.home()), query.home(), found);
                }
              }));
    }
  }

  private void has(CopyQueries.Ending ending, String id, String home, Reply<Boolean> has) {
    journal.find(
        ending.tenant(),
        id,
        has.after(
            (Optional<JobRecord> found) ->
                found
                    .filter(job -> isSame(job, ending, home))
                    .ifPresentOrElse(
                        job -> takeRerun(job, ending.rerunAs(), has), () -> has.ok(false))));
  }

  private static boolean isSame(JobRecord job, CopyQueries.Ending ending, String home) {
    JobHistory history = job.history();
    return job.submittedAt().equals(ending.submittedAt())
        && history.homesBefore().contains(home)
        && history.homesBefore().size() > ending.formerHomes()
        && (history.stage() instanceof Stage.Moved
            || (history.isOver() && stateOf(job) == ending.state()));
  }

  /** The old home may have run the job again before it heard of the takeover. */
  private void takeRerun(JobRecord job, @Nullable String rerunAs, Reply<Boolean> has) {
    if (rerunAs == null
        || job.history().rerunAs() != null
        || !(job.history().stage() instanceof Stage.Ended)) {
      has.ok(true);
    } else {
      journal.tryAppend(
          new JournalRecord.UpdateJob(job.key(), job.history().replaceBy(rerunAs), null), has);
    }
  }

  private static JobState stateOf(JobRecord ended) {
    return ((Stage.Ended) ended.history().stage()).outcome().state();
  }
}
