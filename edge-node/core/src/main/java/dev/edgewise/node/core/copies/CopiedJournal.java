package dev.edgewise.node.core.copies;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.core.peers.RunOwners;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.NodeStore;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.schedule.Schedules;
import dev.edgewise.node.model.copy.Term;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.TaskNotes;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.run.RunId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The journal, with the home's records also sent to its standby. Records that are not copied go
 * straight to the disk, and may pass those that wait for the standby.
 */
public final class CopiedJournal implements JobStore {
  /**
   * No key of a job that the standby has is above this, though the home's disk may lack that job.
   */
  static final Topic<Long> KEY_CEILING = new Topic<>("key-ceiling", Long.class);

  private static final long KEYS_RESERVED = 1_000_000;
  private static final Set<String> TASK_TOPICS =
      Set.of(TaskNotes.CURSORS.name(), TaskNotes.RESULTS.name());

  /** One copy under way. The last predicate holds for the runs whose starts it needs. */
  record Target(
      CopyStream stream, CopyFormat format, Predicate<String> topics, Predicate<RunId> runs) {}

  private final NodeStore disk;
  private @Nullable Target target;
  private @Nullable SharedWrites shared;
  private long keyCeiling;
  private long finishedChanges;

  public CopiedJournal(NodeStore disk) {
    this.disk = disk;
    disk.onPruned(
        keys -> {
          if (target != null) {
            target.stream().add(CopyFormat.erasing(keys), null, () -> {});
          }
        });
  }

  /** Returns whether notes of the topic are part of a home's jobs. */
  static boolean belongsWithJobs(String topic) {
    return TASK_TOPICS.contains(topic)
        || topic.equals(Schedules.TOPIC.name())
        || topic.equals(RunOwners.TAKEN.name());
  }

  /** Returns this node's own disk, which waits for no standby. */
  NodeStore disk() {
    return disk;
  }

  long keyCeiling() {
    return keyCeiling;
  }

  /** Counts the writes that bring finished jobs from other homes, or mark them as run again. */
  long finishedChanges() {
    return finishedChanges;
  }

  void recover(Notes notes) {
    notes.under(KEY_CEILING).forEach(ceiling -> keyCeiling = ceiling);
  }

  boolean writesWait() {
    return shared != null;
  }

  /** From now on, sends each change once it is on the disk. */
  void follow(Target next) {
    target = next;
  }

  /**
   * Journals a record, and then sends a term behind all earlier changes.
   *
   * @param wait whether later writes are to wait for the standby
   */
  void sendTerm(JournalRecord before, Term term, boolean wait, Runnable copied) {
    CopyStream stream = requireNonNull(target).stream();
    if (!wait) {
      disk.append(before, () -> stream.add(Change.NONE, term, copied));
      return;
    }
    shared = requireNonNullElse(shared, new SharedWrites(disk, stream));
    writeAhead(shared, before, term, copied);
  }

  /**
   * Copies nothing more. In doubt, the changes of jobs that the standby has not confirmed are
   * dropped.
   */
  void stopFollowing(boolean inDoubt) {
    SharedWrites closing = shared;
    target = null;
    shared = null;
    if (closing != null) {
      closing.close(record -> inDoubt && changesJobs(record));
    }
  }

  @Override
  public void append(JournalRecord record, Runnable durable) {
    Target to = target;
    SharedWrites writes = shared;
    if (to == null || !isCopied(record, to)) {
      disk.append(record, durable);
    } else if (writes == null) {
      disk.append(
          record,
          () -> {
            sendBehind(record, to);
            durable.run();
          });
    } else if (record instanceof JournalRecord.PutRun) {
      // At once, so that no later record of the run reaches the disk before it.
      SharedWrites.Write write = writes.add(SharedWrites.Order.AT_ONCE, record, durable);
      disk.append(record, () -> writes.written(write));
      writes.release(write, to.format().of(record), null);
    } else {
      reserveKeys(record, writes);
      writes.release(
          writes.add(SharedWrites.Order.STANDBY_FIRST, record, durable),
          to.format().of(record),
          null);
    }
  }

  @Override
  public void appendLazily(JournalRecord record) {
    if (target != null && isCopied(record, target)) {
      append(record, () -> {});
    } else {
      disk.appendLazily(record);
    }
  }

  @Override
  public void tryAppend(JournalRecord record, Reply<Boolean> durable) {
    finishedChanges += changesFinishedJobs(record) ? 1 : 0;
    Target to = target;
    SharedWrites writes = shared;
    if (to == null || !isCopied(record, to)) {
      disk.tryAppend(record, durable);
    } else if (writes == null) {
      disk.tryAppend(
          record,
          durable.after(
              written -> {
                sendBehind(record, to);
                durable.ok(true);
              }));
    } else if (record instanceof JournalRecord.AdoptJobs adopted && mustNotPass(adopted, writes)) {
      durable.refuse(new EdgewiseException(503, "the journal is waiting for its standby"));
    } else {
      SharedWrites.Write write =
          writes.add(SharedWrites.Order.HOME_FIRST, record, () -> durable.ok(true));
      // Encoded now, since later changes of the job are.
      Change change = to.format().of(record);
      disk.tryAppend(
          record,
          Reply.of(
              written -> {
                withAdopted(record, change, to, whole -> writes.release(write, whole, null));
                writes.written(write);
              },
              refusal -> {
                writes.refused(write);
                durable.refuse(refusal);
              }));
    }
  }

  @Override
  public void afterWrites(Runnable durable) {
    if (shared == null || shared.isEmpty()) {
      disk.afterWrites(durable);
    } else {
      shared.release(
          shared.add(SharedWrites.Order.STANDBY_FIRST, null, durable), Change.NONE, null);
    }
  }

  private void sendBehind(JournalRecord record, Target to) {
    withAdopted(
        record, to.format().of(record), to, change -> to.stream().add(change, null, () -> {}));
  }

  private void writeAhead(
      SharedWrites writes, JournalRecord record, @Nullable Term term, Runnable copied) {
    SharedWrites.Write write = writes.add(SharedWrites.Order.HOME_FIRST, record, copied);
    disk.append(
        record,
        () -> {
          writes.release(write, Change.NONE, term);
          writes.written(write);
        });
  }

  private void reserveKeys(JournalRecord record, SharedWrites writes) {
    addedKeys(record)
        .forEachOrdered(
            key -> {
              if (key > keyCeiling) {
                keyCeiling = key + KEYS_RESERVED;
                writeAhead(writes, KEY_CEILING.put("key", keyCeiling), null, () -> {});
              }
            });
  }

  /**
   * An adoption goes by what the disk has, and so must not pass certain writes that wait for the
   * standby: a task, whose key it could take, and the note that a job has left, which would then
   * hide its return. Later tasks get higher keys than the adopted jobs, so another try passes.
   */
  private static boolean mustNotPass(JournalRecord.AdoptJobs adopted, SharedWrites writes) {
    long highest = adopted.jobs().stream().mapToLong(JobRecord::key).max().orElse(Long.MIN_VALUE);
    return !adopted.jobs().isEmpty()
        && writes
            .heldBack()
            .anyMatch(
                held ->
                    addedKeys(held).anyMatch(key -> key <= highest)
                        || (held instanceof JournalRecord.UpdateJob update
                            && update.history().stage() instanceof Stage.Moved));
  }

  private static LongStream addedKeys(JournalRecord record) {
    if (record instanceof JournalRecord.Together together) {
      return together.records().stream().flatMapToLong(CopiedJournal::addedKeys);
    }
    return record instanceof JournalRecord.AddJob add
        ? LongStream.of(add.job().key())
        : LongStream.empty();
  }

  /**
   * Adds the jobs that the record has adopted, under the keys and ids that the journal gave them.
   */
  private void withAdopted(JournalRecord record, Change change, Target to, Consumer<Change> whole) {
    if (!(record instanceof JournalRecord.AdoptJobs adopted) || adopted.jobs().isEmpty()) {
      whole.accept(change);
      return;
    }
    List<JobRecord> stored = new ArrayList<>();
    Reply<Boolean> each =
        Reply.<Boolean>of(
                all -> whole.accept(to.format().ofJobs(stored, run -> false)),
                refusal -> to.stream().close(String.valueOf(refusal.getMessage())))
            .afterAll(adopted.jobs().size(), true);
    adopted.jobs().forEach(job -> findAdopted(adopted.from(), job, stored, each));
  }

  private void findAdopted(
      String from, JobRecord job, List<JobRecord> stored, Reply<Boolean> done) {
    disk.find(
        job.tenant(),
        job.id(),
        done.after(
            (Optional<JobRecord> found) -> {
              if (found.isPresent() && !found.get().isSameJobAs(job)) {
                findAdopted(from, job.renamedFor(from), stored, done);
              } else {
                // One that is not over was here before, and its changes are on their way.
                found.filter(same -> same.history().isOver()).ifPresent(stored::add);
                done.ok(true);
              }
            }));
  }

  private static boolean isCopied(JournalRecord record, Target to) {
    if (record instanceof JournalRecord.PutRun put) {
      return put.outcome() == null && to.runs().test(put.run());
    }
    return record instanceof JournalRecord.Together together
        ? together.records().stream().anyMatch(each -> isCopied(each, to))
        : isOfJobs(record) || topicOf(record).filter(to.topics()).isPresent();
  }

  private static boolean changesJobs(JournalRecord record) {
    return record instanceof JournalRecord.Together together
        ? together.records().stream().anyMatch(CopiedJournal::changesJobs)
        : isOfJobs(record)
            || record instanceof JournalRecord.PutRun
            || topicOf(record).filter(TASK_TOPICS::contains).isPresent();
  }

  /** A job's progress never goes through {@link #tryAppend}, so an update there marks a rerun. */
  private static boolean changesFinishedJobs(JournalRecord record) {
    if (record instanceof JournalRecord.Together together) {
      return together.records().stream().anyMatch(CopiedJournal::changesFinishedJobs);
    }
    return record instanceof JournalRecord.UpdateJob
        || (record instanceof JournalRecord.AdoptJobs adopted && !adopted.jobs().isEmpty());
  }

  private static boolean isOfJobs(JournalRecord record) {
    return record instanceof JournalRecord.AddJob
        || record instanceof JournalRecord.UpdateJob
        || record instanceof JournalRecord.AdoptJobs;
  }

  private static Optional<String> topicOf(JournalRecord record) {
    return Optional.ofNullable(
        record instanceof JournalRecord.PutNote put
            ? put.topic()
            : record instanceof JournalRecord.EraseNote erase ? erase.topic() : null);
  }

  @Override
  public Optional<String> failure() {
    return disk.failure();
  }

  @Override
  public void find(String tenant, String id, Reply<Optional<JobRecord>> found) {
    disk.find(tenant, id, found);
  }

  @Override
  public void findTaskId(String tenant, String array, Reply<Optional<String>> found) {
    disk.findTaskId(tenant, array, found);
  }

  @Override
  public void decision(long key, Reply<Optional<PlacementDecision>> found) {
    disk.decision(key, found);
  }

  @Override
  public void finishedJobs(JobFilter filter, long maxBytes, Reply<Finished> found) {
    disk.finishedJobs(filter, maxBytes, found);
  }

  @Override
  public void countFinished(JobFilter filter, Reply<Map<String, Long>> counts) {
    disk.countFinished(filter, counts);
  }
}
