package dev.edgewise.node.core.duty;

import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The journal's notes of some topics as they stand, so that duties can begin without a restart. */
final class DutyNotes {
  private record Key(String topic, String name) {}

  private final Set<String> topics;
  private final Map<Key, JournalRecord.PutNote> notes = new LinkedHashMap<>();

  DutyNotes(Set<String> topics, Notes found) {
    this.topics = topics;
    found.all().forEach(this::apply);
  }

  Notes all() {
    return new Notes(List.copyOf(notes.values()));
  }

  /** Follows a record on its way to the journal, and returns it. */
  JournalRecord apply(JournalRecord record) {
    if (record instanceof JournalRecord.PutNote put && topics.contains(put.topic())) {
      notes.put(new Key(put.topic(), put.name()), put);
    } else if (record instanceof JournalRecord.EraseNote erase) {
      notes.remove(new Key(erase.topic(), erase.name()));
    } else if (record instanceof JournalRecord.Together together) {
      together.records().forEach(this::apply);
    }
    return record;
  }

  /** Has these notes in place of all others, and returns the record that does so in the journal. */
  JournalRecord replaceWith(Notes others) {
    return apply(
        new JournalRecord.Together(
            Stream.<JournalRecord>concat(
                    notes.keySet().stream()
                        .map(key -> new JournalRecord.EraseNote(key.topic(), key.name())),
                    others.all().stream())
                .toList()));
  }
}
