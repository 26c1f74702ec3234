package dev.edgewise.node.store;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.core.port.NodeStore;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.journal.CopyRow;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Recovered;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The journal as the node's loop uses it: nothing blocks, and answers come back on the loop. */
public final class SqliteJournal implements NodeStore {
  private static final int MAX_WAITING_READS = 20_000;

  private final JournalFile file;
  private final GroupCommit thread;
  private final Upkeep upkeep;
  private final FreeIds freeIds = new FreeIds();
  private int waitingReads;

  /** Takes over the file, until {@link #stop}. */
  public SqliteJournal(JournalFile file, Retention retention, ByteSize minFreeDisk, Executor loop) {
    this.file = file;
    upkeep = new Upkeep(file, retention, minFreeDisk.bytes(), loop);
    thread = new GroupCommit(file, upkeep, loop);
    upkeep.start();
    thread.start();
  }

  @Override
  public void append(JournalRecord record, Runnable durable) {
    thread.add(write(record, durable, null));
  }

  @Override
  public void appendLazily(JournalRecord record) {
    thread.addLazily(write(record, () -> {}, null));
  }

  @Override
  public void tryAppend(JournalRecord record, Reply<Boolean> durable) {
    thread.add(write(record, () -> durable.ok(true), durable::refuse));
  }

  @Override
  public void afterWrites(Runnable durable) {
    thread.add(new GroupCommit.Write(null, durable, null));
  }

  @Override
  public void find(String tenant, String id, Reply<Optional<JobRecord>> found) {
    if (freeIds.contains(tenant, id)) {
      found.ok(Optional.empty());
      return;
    }
    record Lookup(Optional<JobRecord> job, @Nullable String next) {}
    read(
        db -> {
          Optional<JobRecord> job = JobTable.find(db, tenant, id);
          return new Lookup(job, job.isPresent() ? null : JobTable.idAfter(db, tenant, id));
        },
        found.after(
            (Lookup lookup) -> {
              if (lookup.job().isEmpty()) {
                freeIds.learn(tenant, id, lookup.next());
              }
              found.ok(lookup.job());
            }));
  }

  @Override
  public void findTaskId(String tenant, String array, Reply<Optional<String>> found) {
    read(db -> JobTable.findTaskId(db, tenant, array), found);
  }

  @Override
  public void reread(Reply<Recovered> found) {
    read(file::read, found);
  }

  @Override
  public void notes(Reply<Notes> found) {
    read(NoteTable::all, found);
  }

  @Override
  public void jobsAfter(long key, long maxBytes, Reply<List<JobRecord>> found) {
    read(db -> JobTable.after(db, key, maxBytes), found);
  }

  @Override
  public void copyRows(
      long number, long afterKey, @Nullable String part, Reply<List<CopyRow>> found) {
    read(db -> CopyTable.page(db, number, afterKey, part), found);
  }

  @Override
  public void onPruned(Consumer<List<Long>> listener) {
    upkeep.onPruned(listener);
  }

  @Override
  public void decision(long key, Reply<Optional<PlacementDecision>> found) {
    read(db -> JobTable.decision(db, key), found);
  }

  @Override
  public void finishedJobs(JobFilter filter, long maxBytes, Reply<Finished> found) {
    read(db -> JobTable.finished(db, filter, maxBytes), found);
  }

  @Override
  public void countFinished(JobFilter filter, Reply<Map<String, Long>> counts) {
    read(db -> JobTable.countFinished(db, filter), counts);
  }

  @Override
  public Optional<String> failure() {
    return thread.failure().or(upkeep::spaceShortage);
  }

  /** Writes what is queued and lets go of the file. Blocks, so it is not for the loop. */
  public void stop() throws InterruptedException {
    thread.stop();
    upkeep.stop();
  }

  private GroupCommit.Write write(
      JournalRecord record, Runnable durable, @Nullable Consumer<EdgewiseException> refused) {
    Runnable settled = takeIds(record);
    return new GroupCommit.Write(
        record,
        () -> {
          settled.run();
          durable.run();
        },
        refused == null
            ? null
            : refusal -> {
              settled.run();
              refused.accept(refusal);
            });
  }

  private Runnable takeIds(JournalRecord record) {
    if (record instanceof JournalRecord.Together together) {
      List<Runnable> each = together.records().stream().map(this::takeIds).toList();
      return () -> each.forEach(Runnable::run);
    }
    if (record instanceof JournalRecord.AddJob add) {
      return freeIds.take(add.job().tenant(), add.job().id());
    }
    return record instanceof JournalRecord.AdoptJobs ? freeIds.takeAny() : () -> {};
  }

  private <T> void read(Database.Task<T> task, Reply<T> reply) {
    if (waitingReads >= MAX_WAITING_READS) {
      reply.refuse(
          new EdgewiseException(
              429, "the node is busy: " + MAX_WAITING_READS + " reads are waiting for its disk"));
      return;
    }
    waitingReads++;
    thread.add(new GroupCommit.Read<>(task, reply.following(() -> waitingReads--)));
  }
}
