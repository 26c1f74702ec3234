package dev.edgewise.node.core.simulation;

import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A journal of notes alone, whose writes become durable when a test says so. */
public final class MemoryJournal implements Journal {
  private final Map<List<String>, JournalRecord.PutNote> notes = new LinkedHashMap<>();
  private final List<Runnable> unsynced = new ArrayList<>();

  public void sync() {
    List<Runnable> due = List.copyOf(unsynced);
    unsynced.clear();
    due.forEach(Runnable::run);
  }

  public boolean isSynced() {
    return unsynced.isEmpty();
  }

  /** Returns what a restart would find. */
  public Notes notes() {
    return new Notes(List.copyOf(notes.values()));
  }

  /** Applies a record if it is about a note. The value goes through JSON, as on a real disk. */
  static void apply(JournalRecord record, Map<List<String>, JournalRecord.PutNote> notes) {
    if (record instanceof JournalRecord.PutNote put) {
      notes.put(
          List.of(put.topic(), put.name()),
          (JournalRecord.PutNote) Codec.decode(Codec.encode(put), JournalRecord.class));
    } else if (record instanceof JournalRecord.EraseNote erase) {
      notes.remove(List.of(erase.topic(), erase.name()));
    }
  }

  @Override
  public void append(JournalRecord record, Runnable durable) {
    unsynced.add(() -> apply(record, notes));
    afterWrites(durable);
  }

  @Override
  public void appendLazily(JournalRecord record) {
    append(record, () -> {});
  }

  @Override
  public void tryAppend(JournalRecord record, Reply<Boolean> durable) {
    append(record, () -> durable.ok(true));
  }

  @Override
  public void afterWrites(Runnable durable) {
    unsynced.add(durable);
  }

  @Override
  public Optional<String> failure() {
    return Optional.empty();
  }
}
