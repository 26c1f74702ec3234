package dev.edgewise.node.simulation;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.Recovered;
import dev.edgewise.node.home.Decision;
import dev.edgewise.node.home.JobRecord;
import dev.edgewise.node.home.JobStore;
import dev.edgewise.node.protocol.Notebook;
import dev.edgewise.node.protocol.Notes;
import dev.edgewise.node.protocol.Outcome;
import dev.edgewise.node.protocol.Reply;
import dev.edgewise.node.protocol.RunId;
import dev.edgewise.node.worker.RunStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;

/** A journal in memory, with group commits that take time and that a crash may or may not keep. */
final class SimDisk implements JobStore, RunStore, Notebook {
  private record Write(Runnable change, Runnable durable, Consumer<EdgewiseException> refused) {}

  private final Random random;
  private final Map<String, JobRecord> jobs = new LinkedHashMap<>();
  private final Map<RunId, Outcome> runs = new LinkedHashMap<>();
  private final Map<List<String>, Notes.Note> notes = new LinkedHashMap<>();
  private final Map<Long, Long> acceptedAt = new HashMap<>();
  private final List<Write> writes = new ArrayList<>();
  private final List<Runnable> reads = new ArrayList<>();
  private SimLoop loop;
  private boolean syncing;

  final String store;
  long incarnation;
  long slowestSyncMicros = 500;
  boolean failing;

  SimDisk(Random random, String store) {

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
    List<JobRecord> unfinished =
        jobs.values().stream().filter(job -> !job.history().isOver()).toList();
    return new Recovered(
        unfinished,
        key -> Durations.ofMicros(loop.nowMicros() - acceptedAt.get(key)),
        jobs.values().stream().mapToLong(JobRecord::key).max().orElse(0),
        runs.entrySet().stream().map(run -> new StoredRun(run.getKey(), run.getValue())).toList(),
        new Notes(List.copyOf(notes.values())));
  }

  JobRecord job(String id) {
    return jobs.get(id);
  }

  boolean isQuiet() {
    return runs.isEmpty()
        && notes.values().stream().noneMatch(note -> note.topic().equals("gang"))
        && writes.isEmpty()
        && reads.isEmpty();
  }

  @Override
  public void add(JobRecord job, Decision decision, Reply<JobRecord> durable) {
    long now = loop.nowMicros();
    Runnable insert =
        () -> {
          acceptedAt.put(job.key(), now);
          if (jobs.putIfAbsent(job.id(), job) != null) {
            throw new AssertionError("the id " + job.id() + " was accepted twice");
          }
        };
    queue(new Write(insert, () -> durable.ok(job), durable::refuse));
  }

  @Override
  public void update(JobRecord job, Decision decision, Runnable durable) {
    queue(
        new Write(
            () -> jobs.computeIfPresent(job.id(), (id, old) -> old.key() == job.key() ? job : old),
            durable,
            null));
  }

  @Override
  public void afterWrites(Runnable durable) {
    queue(new Write(() -> {}, durable, null));
  }

  @Override
  public void find(String tenant, String id, Reply<Optional<JobRecord>> found) {
    reads.add(() -> found.ok(Optional.ofNullable(jobs.get(id))));
    syncSoon();
  }

  @Override
  public void started(RunId run, Runnable durable) {
    queue(new Write(() -> runs.put(run, null), durable, null));
  }

  @Override
  public void finished(RunId run, Outcome outcome) {
    queue(new Write(() -> runs.put(run, outcome), () -> {}, null));
  }

  @Override
  public void forget(RunId run) {
    queue(new Write(() -> runs.remove(run), () -> {}, null));
  }

  @Override
  public void put(String topic, String name, Object value, Runnable durable) {
    queue(
        new Write(
            () -> notes.put(List.of(topic, name), new Notes.Note(topic, name, Wire.tree(value))),
            durable,
            null));
  }

  @Override
  public void erase(String topic, String name, Runnable durable) {
    queue(new Write(() -> notes.remove(List.of(topic, name)), durable, null));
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
