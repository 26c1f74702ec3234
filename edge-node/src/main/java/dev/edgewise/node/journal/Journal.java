package dev.edgewise.node.journal;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.home.Decision;
import dev.edgewise.node.home.JobRecord;
import dev.edgewise.node.home.JobStore;
import dev.edgewise.node.protocol.Notebook;
import dev.edgewise.node.protocol.Outcome;
import dev.edgewise.node.protocol.Reply;
import dev.edgewise.node.protocol.RunId;
import dev.edgewise.node.worker.RunStore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The journal as the node's loop uses it: nothing blocks, and answers come back on the loop. */
public final class Journal implements JobStore, RunStore, Notebook {
  private static final int MAX_WAITING_READS = 20_000;
  private static final Duration NOT_WORTH_A_SYNC = Duration.ofMillis(10);

  /** Finished jobs, newest first, and whether older ones match too. */
  public record Finished(List<JobRecord> jobs, boolean more) {}

  private final GroupCommit thread;
  private final FreeIds freeIds = new FreeIds();
  private int waitingReads;

  /** Takes over the file, until {@link #stop}. */
  public Journal(JournalFile file, Retention retention, ByteSize minFreeDisk, Executor loop) {
    thread = new GroupCommit(file, retention, minFreeDisk.bytes(), loop);
    thread.start();
  }

  @Override
  public void add(JobRecord job, Decision decision, Reply<JobRecord> durable) {
    insert(
        db -> JobTable.insert(db, job, decision),
        freeIds.take(job.tenant(), job.id()),
        job,
        durable);
  }

  @Override
  public void update(JobRecord job, @Nullable Decision decision, Runnable durable) {
    write(db -> JobTable.update(db, job, decision), durable);
  }

  @Override
  public void afterWrites(Runnable durable) {
    write(null, durable);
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

  public void decision(long key, Reply<Optional<Decision>> found) {
    read(db -> JobTable.decision(db, key), found);
  }

  public void finishedJobs(JobFilter filter, long maxBytes, Reply<Finished> found) {
    read(db -> JobTable.finished(db, filter, maxBytes), found);
  }

  /** Stores the finished jobs of a draining node, or refuses them all if the disk fails. */
  public void adoptFinished(String from, List<JobRecord> jobs, Reply<Boolean> durable) {
    insert(db -> Adoption.insertAll(db, from, jobs), freeIds.takeAny(), true, durable);
  }

  /** Marks jobs as another home's. Their ids stay taken here for as long as finished jobs do. */
  public void moved(List<JobRecord> jobs, String heir, Runnable durable) {
    jobs.forEach(job -> update(job.movedTo(heir), null, () -> {}));
    afterWrites(durable);
  }

  @Override
  public void started(RunId run, Runnable durable) {
    write(db -> RunTable.put(db, run, null), durable);
  }

  @Override
  public void finished(RunId run, Outcome outcome) {
    GroupCommit.Write write =
        new GroupCommit.Write(db -> RunTable.put(db, run, outcome), () -> {}, null);
    // The home is told at once either way. This copy matters only if that fails and the node dies
    // too.
    if (outcome.runTime() != null && outcome.runTime().compareTo(NOT_WORTH_A_SYNC) < 0) {
      thread.addUnhurried(write);
    } else {
      thread.add(write);
    }
  }

  @Override
  public void forget(RunId run) {
    thread.addUnhurried(new GroupCommit.Write(db -> RunTable.delete(db, run), () -> {}, null));
  }

  @Override
  public void put(String topic, String name, Object value, Runnable durable) {
    write(db -> NoteTable.put(db, topic, name, value), durable);
  }

  @Override
  public void erase(String topic, String name, Runnable durable) {
    write(db -> NoteTable.delete(db, topic, name), durable);
  }

  @Override
  public Optional<String> failure() {
    return thread.failure();
  }

  /** Writes what is queued and lets go of the file. Blocks, so it is not for the loop. */
  public void stop() throws InterruptedException {
    thread.stop();
  }

  private <T> void insert(Database.Task<?> task, Runnable settled, T answer, Reply<T> durable) {
    thread.add(
        new GroupCommit.Write(
            task,
            () -> {
              settled.run();
              durable.ok(answer);
            },
            refusal -> {
              settled.run();
              durable.refuse(refusal);
            }));
  }

  private void write(Database.@Nullable Task<?> task, Runnable durable) {
    thread.add(new GroupCommit.Write(task, durable, null));
  }

  private <T> void read(Database.Task<T> task, Reply<T> reply) {
    if (waitingReads >= MAX_WAITING_READS) {
      reply.refuse(
          new EdgewiseException(
              429, "the node is busy: " + MAX_WAITING_READS + " reads are waiting for its disk"));
      return;
    }
    waitingReads++;
    thread.add(
        new GroupCommit.Read<>(
            task,
            Reply.<T>of(
                value -> {
                  waitingReads--;
                  reply.ok(value);
                },
                refusal -> {
                  waitingReads--;
                  reply.refuse(refusal);
                })));
  }
}
