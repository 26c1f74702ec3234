package dev.edgewise.node.core.simulation;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.drain.Adoption;
import dev.edgewise.node.core.port.NodeStore;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.journal.CopyRow;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Recovered;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.RunId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A journal in memory, with group commits that take time and that a crash may or may not keep. */
final class SimDisk implements NodeStore, Adoption.Table<RuntimeException> {
  private record Write(Runnable change, Runnable durable, Consumer<EdgewiseException> refused) {}

  private static final Set<String> HELD_TOPICS =
      Set.of("gang", "machine", "nomad", "array", "task", "hand-in", "retention-hold");

  private static final int PAGE = 8;

  private final Random random;
  private final Map<String, JobRecord> jobs = new LinkedHashMap<>();
  private final Map<RunId, AttemptOutcome> runs = new LinkedHashMap<>();
  private final Map<List<String>, JournalRecord.PutNote> notes = new LinkedHashMap<>();
  private final Map<Long, Long> acceptedAt = new HashMap<>();
  private final List<Write> writes = new ArrayList<>();
  private final List<Runnable> reads = new ArrayList<>();
  private final Map<Long, String> ids = new HashMap<>();
  private final Map<Long, PlacementDecision> decisions = new HashMap<>();
  private long highestKey;
  private final Consumer<JobRecord> written;
  private final Consumer<JournalRecord.PutNote> noted;
  final SimCopies copies = new SimCopies();
  private Consumer<List<Long>> pruned;
  private SimLoop loop;
  private boolean syncing;
  private boolean changed;

  final String store;
  long incarnation;
  long slowestSyncMicros = 500;
  boolean failing;

  /** The consumers hear of each job and note as it is written. */
  SimDisk(
      Random random,
      String store,
      Consumer<JobRecord> written,
      Consumer<JournalRecord.PutNote> noted) {
    this.noted = noted;
    this.written = written;

    this.random = random;
    this.store = store;
  }

  /** Opens it for a new process. Of the writes that the last one left, any first part survives. */
  Recovered open(SimLoop process) {
    writes
        .subList(0, failing ? 0 : random.nextInt(writes.size() + 1))
        .forEach(write -> write.change.run());
    writes.clear();
    reads.clear();
    syncing = false;
    loop = process;
    return recovered();
  }

  private Recovered recovered() {
    return new Recovered(
        unfinished(),
        key -> Durations.ofMicros(loop.nowMicros() - acceptedAt.get(key)),
        highestKey,
        runs.entrySet().stream()
            .map(run -> new JournalRecord.PutRun(run.getKey(), run.getValue()))
            .toList(),
        notes());
  }

  Collection<JobRecord> jobs() {
    return jobs.values();
  }

  List<JobRecord> unfinished() {
    return jobs.values().stream().filter(job -> !job.history().isOver()).toList();
  }

  Notes notes() {
    return new Notes(List.copyOf(notes.values()));
  }

  JobRecord job(String id) {
    return jobs.get(id);
  }

  /** Returns whether anything was written or deleted since it was last asked. */
  boolean hasChanged() {
    boolean was = changed;
    changed = false;
    return was;
  }

  boolean isQuiet() {
    return runs.isEmpty()
        && notes.values().stream().noneMatch(note -> HELD_TOPICS.contains(note.topic()))
        && writes.isEmpty()
        && reads.isEmpty();
  }

  @Override
  public void append(JournalRecord record, Runnable durable) {
    queue(new Write(change(record), durable, null));
  }

  @Override
  public void appendLazily(JournalRecord record) {
    append(record, () -> {});
  }

  @Override
  public void tryAppend(JournalRecord record, Reply<Boolean> durable) {
    queue(new Write(change(record), () -> durable.ok(true), durable::refuse));
  }

  @Override
  public void afterWrites(Runnable durable) {
    queue(new Write(() -> {}, durable, null));
  }

  @Override
  public void find(String tenant, String id, Reply<Optional<JobRecord>> found) {
    read(() -> found.ok(find(tenant, id)));
  }

  @Override
  public Optional<JobRecord> find(String tenant, String id) {
    return Optional.ofNullable(jobs.get(id));
  }

  @Override
  public void findTaskId(String tenant, String array, Reply<Optional<String>> found) {
    read(
        () ->
            found.ok(
                jobs.keySet().stream()
                    .filter(id -> id.matches(Pattern.quote(array) + "\\.\\d+"))
                    .findFirst()));
  }

  @Override
  public void reread(Reply<Recovered> found) {
    read(() -> found.ok(recovered()));
  }

  @Override
  public void notes(Reply<Notes> found) {
    read(() -> found.ok(notes()));
  }

  @Override
  public void jobsAfter(long key, long maxBytes, Reply<List<JobRecord>> found) {
    read(
        () ->
            found.ok(
                jobs.values().stream()
                    .filter(job -> job.key() > key)
                    .sorted(Comparator.comparingLong(JobRecord::key))
                    .limit(PAGE)
                    .toList()));
  }

  @Override
  public void copyRows(long number, long afterKey, String part, Reply<List<CopyRow>> found) {
    read(() -> found.ok(copies.page(number, afterKey, part, PAGE)));
  }

  @Override
  public void onPruned(Consumer<List<Long>> listener) {
    pruned = listener;
  }

  void dropFinishedJobs() {
    List<Long> keys =
        jobs.values().stream().filter(job -> job.history().isOver()).map(JobRecord::key).toList();
    keys.forEach(key -> jobs.remove(ids.remove(key)));
    changed = true;
    loop.run(() -> pruned.accept(keys));
  }

  /** Returns whether a copy that could be taken over has the job. */
  boolean hasCopyOf(String id) {
    return notes.values().stream()
        .anyMatch(
            note ->
                note.topic().equals("held-copy")
                    && note.value().hasNonNull("term")
                    && !note.value().path("state").asText().equalsIgnoreCase("discarded")
                    && copies.has(note.value().path("number").asLong(), id));
  }

  @Override
  public void decision(long key, Reply<Optional<PlacementDecision>> found) {
    read(() -> found.ok(Optional.ofNullable(decisions.get(key))));
  }

  @Override
  public void finishedJobs(JobFilter filter, long maxBytes, Reply<Finished> found) {
    read(
        () -> {
          List<JobRecord> ended =
              jobs.values().stream()
                  .filter(job -> job.key() < filter.beforeKey())
                  .filter(
                      job ->
                          job.history().stage() instanceof Stage.Ended end
                              && filter.matches(job, end.outcome().state()))
                  .sorted(Comparator.comparingLong(JobRecord::key).reversed())
                  .toList();
          // Short pages, so that a hand-over takes several.
          found.ok(new Finished(ended.stream().limit(3).toList(), ended.size() > 3));
        });
  }

  @Override
  public void countFinished(JobFilter filter, Reply<Map<String, Long>> counts) {
    read(
        () ->
            counts.ok(
                jobs.values().stream()
                    .filter(job -> job.history().stage() instanceof Stage.Ended)
                    .filter(job -> job.history().rerunAs() == null)
                    .map(job -> job.toJob("", null))
                    .filter(filter::matches)
                    .collect(
                        Collectors.groupingBy(job -> job.state().label(), Collectors.counting()))));
  }

  @Override
  public void insert(JobRecord job) {
    long key = job.key();
    while (ids.containsKey(key)) {
      key--;
    }
    add(job.withKey(key), loop.nowMicros());
  }

  @Override
  public void update(long key, JobHistory history) {
    if (ids.containsKey(key)) {
      written.accept(jobs.compute(ids.get(key), (id, job) -> job.with(history)));
    }
  }

  private Runnable change(JournalRecord record) {
    long now = loop.nowMicros();
    return () -> {
      changed = true;
      if (record instanceof JournalRecord.AddJob add) {
        add(add.job(), now);
        decisions.put(add.job().key(), add.decision());
      } else if (record instanceof JournalRecord.UpdateJob update) {
        update(update.key(), update.history());
        Optional.ofNullable(update.decision())
            .ifPresent(decision -> decisions.put(update.key(), decision));
      } else if (record instanceof JournalRecord.AdoptJobs adopted) {
        Adoption.apply(adopted, this);
      } else if (record instanceof JournalRecord.Together together) {
        together.records().forEach(each -> change(each).run());
      } else if (record instanceof JournalRecord.PutRun put) {
        runs.put(put.run(), put.outcome());
      } else if (record instanceof JournalRecord.EraseRun erase) {
        runs.remove(erase.run());
      } else if (record instanceof JournalRecord.WriteCopy write) {
        copies.write(write);
      } else if (record instanceof JournalRecord.EraseCopy erase) {
        copies.erase(erase);
      } else {
        MemoryJournal.apply(record, notes);
        if (record instanceof JournalRecord.PutNote put) {
          noted.accept(notes.get(List.of(put.topic(), put.name())));
        }
      }
    };
  }

  private void add(JobRecord job, long now) {
    JobRecord before = jobs.put(job.id(), job);
    if ((before != null
            && !job.returnsTo(before)
            && !(job.array().isPresent() && before.history().stage() instanceof Stage.Moved))
        || ids.put(job.key(), job.id()) != null) {
      throw new AssertionError("the id or key of " + job.id() + " was accepted twice");
    }
    if (before != null) {
      ids.remove(before.key());
    }
    highestKey = Math.max(highestKey, job.key());
    acceptedAt.put(job.key(), now);
    written.accept(job);
  }

  private void read(Runnable answer) {
    reads.add(answer);
    syncSoon();
  }

  @Override
  public Optional<String> failure() {
    return failing && !writes.isEmpty() ? Optional.of("its disk is full") : Optional.empty();
  }

  private void queue(Write write) {
    writes.add(write);
    syncSoon();
  }

  private void syncSoon() {
    if (!syncing) {
      syncing = true;
      loop.after(failing ? 200_000 : 1 + random.nextLong(slowestSyncMicros), this::sync);
    }
  }

  private void sync() {
    syncing = false;
    List<Runnable> callbacks = new ArrayList<>();
    for (Write write : writes) {
      if (!failing) {
        write.change.run();
        callbacks.add(write.durable);
      } else if (write.refused != null) {
        callbacks.add(() -> write.refused.accept(new EdgewiseException(503, "the disk is full")));
      }
    }
    writes.removeIf(write -> !failing || write.refused != null);
    callbacks.addAll(reads);
    reads.clear();
    if (!writes.isEmpty()) {
      syncSoon();
    }
    callbacks.forEach(Runnable::run);
  }
}
