package dev.edgewise.node.model.journal;

import com.fasterxml.jackson.databind.node.POJONode;

/** A kind of note: a small record in the journal that is neither a job nor a run. */
public record Topic<T>(String name, Class<T> type) {
  /** The value becomes JSON later and off the loop, so it must be immutable. */
  public JournalRecord.PutNote put(String note, T value) {
    return new JournalRecord.PutNote(name, note, new POJONode(value));
  }

  public JournalRecord erase(String note) {
    return new JournalRecord.EraseNote(name, note);
  }
}
