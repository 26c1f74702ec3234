package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.internal.format.TaskId;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.run.Journalling;
import dev.edgewise.node.model.run.Sizes;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The journal, with the calls that have waived it kept in memory in front. The latest that ended
 * stay.
 */
public final class UnjournalledJobs implements JobStore {
  private static final int MAX_ENDED = 2_000;
  private static final long MAX_ENDED_BYTES = 8 << 20;

  private record Kept(JobRecord job, PlacementDecision decision) {}

  private final JobStore journal;
  private final Loop loop;
  private final NavigableMap<Long, Kept> byKey = new TreeMap<>();
  private final Map<JobName, Long> keys = new HashMap<>();
  private final Map<Long, Long> bytesOfEnded = new LinkedHashMap<>();
  private long endedBytes;

  public UnjournalledJobs(JobStore journal, Loop loop) {
    this.journal = journal;
    this.loop = loop;
  }

  /** Returns whether the job of that key is in memory only. */
  public boolean holds(long key) {
    return byKey.containsKey(key);
  }

  @Override
  public void tryAppend(JournalRecord record, Reply<Boolean> durable) {
    if (record instanceof JournalRecord.AddJob add && Journalling.isWaived(add.job().spec())) {
      byKey.put(add.job().key(), new Kept(add.job(), add.decision()));
      keys.put(JobName.of(add.job()), add.job().key());
      loop.later(() -> durable.ok(true));
      return;
    }
    if (record instanceof JournalRecord.AdoptJobs adopted) {
      // One that comes back from an heir must not be hidden by the note that it had left.
      adopted
          .jobs()
          .forEach(
              job ->
                  inMemory(JobName.of(job))
                      .filter(job::returnsTo)
                      .ifPresent(left -> keys.remove(JobName.of(left))));
    }
    journal.tryAppend(record, durable);
  }

  @Override
  public void append(JournalRecord record, Runnable durable) {
    if (record instanceof JournalRecord.UpdateJob update && byKey.containsKey(update.key())) {
      update(update);
      loop.later(durable);
    } else {
      journal.append(record, durable);
    }
  }

  @Override
  public void appendLazily(JournalRecord record) {
    journal.appendLazily(record);
  }

  @Override
  public void afterWrites(Runnable durable) {
    journal.afterWrites(durable);
  }

  @Override
  public Optional<String> failure() {
    return journal.failure();
  }

  @Override
  public void find(String tenant, String id, Reply<Optional<JobRecord>> found) {
    JobName name = new JobName(tenant, id);
    Optional<JobRecord> kept = inMemory(name);
    if (kept.isPresent()) {
      loop.later(() -> found.ok(kept));
    } else {
      // Memory is asked again, as a call of that id may come and go during the read.
      journal.find(tenant, id, found.mapping(stored -> stored.or(() -> inMemory(name))));
    }
  }

  @Override
  public void findTaskId(String tenant, String array, Reply<Optional<String>> found) {
    journal.findTaskId(
        tenant,
        array,
        found.mapping(
            (Optional<String> stored) ->
                stored.or(
                    () ->
                        keys.keySet().stream()
                            .filter(name -> name.tenant().equals(tenant))
                            .map(JobName::id)
                            .filter(
                                id ->
                                    TaskId.parse(id)
                                        .filter(task -> task.array().equals(array))
                                        .isPresent())
                            .findFirst())));
  }

  @Override
  public void decision(long key, Reply<Optional<PlacementDecision>> found) {
    Kept kept = byKey.get(key);
    if (kept == null) {
      journal.decision(key, found);
    } else {
      loop.later(() -> found.ok(Optional.of(kept.decision())));
    }
  }

  @Override
  public void finishedJobs(JobFilter filter, long maxBytes, Reply<Finished> found) {
    journal.finishedJobs(
        filter, maxBytes, found.mapping(stored -> merge(stored, filter, maxBytes)));
  }

  @Override
  public void countFinished(JobFilter filter, Reply<Map<String, Long>> counts) {
    journal.countFinished(
        filter,
        counts.mapping(
            stored -> {
              Map<String, Long> all = new HashMap<>(stored);
              for (Kept kept : byKey.values()) {
                if (kept.job().history().stage() instanceof Stage.Ended ended
                    && filter.matches(kept.job(), ended.outcome().state())) {
                  all.merge(ended.outcome().state().label(), 1L, Long::sum);
                }
              }
              return all;
            }));
  }

  private Finished merge(Finished stored, JobFilter filter, long maxBytes) {
    if (byKey.isEmpty()) {
      return stored;
    }
    // Below the last job that was read, unread ones would be skipped.
    long floor = stored.more() ? stored.jobs().get(stored.jobs().size() - 1).key() : Long.MIN_VALUE;
    Stream<JobRecord> kept =
        byKey.subMap(floor, true, filter.beforeKey(), false).descendingMap().values().stream()
            .map(Kept::job)
            .filter(
                job ->
                    job.history().stage() instanceof Stage.Ended ended
                        && filter.matches(job, ended.outcome().state()))
            .limit(filter.limit() + 1L);
    List<JobRecord> all =
        Stream.concat(kept, stored.jobs().stream())
            .sorted(Comparator.comparingLong(JobRecord::key).reversed())
            .toList();
    int count = 0;
    for (long bytes = 0;
        count < Math.min(all.size(), filter.limit()) && bytes < maxBytes;
        count++) {
      bytes += bytesOf(all.get(count));
    }
    return new Finished(all.subList(0, count), stored.more() || count < all.size());
  }

  private void update(JournalRecord.UpdateJob update) {
    Kept before = requireNonNull(byKey.get(update.key()));
    JobRecord job = before.job().with(update.history());
    byKey.put(job.key(), new Kept(job, requireNonNullElse(update.decision(), before.decision())));
    if (job.history().isOver() && !bytesOfEnded.containsKey(job.key())) {
      long bytes = bytesOf(job);
      bytesOfEnded.put(job.key(), bytes);
      endedBytes += bytes;
      while (bytesOfEnded.size() > MAX_ENDED || endedBytes > MAX_ENDED_BYTES) {
        long oldest = bytesOfEnded.keySet().iterator().next();
        endedBytes -= requireNonNull(bytesOfEnded.remove(oldest));
        keys.remove(JobName.of(requireNonNull(byKey.remove(oldest)).job()), oldest);
      }
    }
  }

  private Optional<JobRecord> inMemory(JobName name) {
    return Optional.ofNullable(keys.get(name)).map(byKey::get).map(Kept::job);
  }

  private static long bytesOf(JobRecord job) {
    return Sizes.of(job.spec())
        + (job.history().stage() instanceof Stage.Ended ended ? Sizes.of(ended.outcome()) : 0);
  }
}
