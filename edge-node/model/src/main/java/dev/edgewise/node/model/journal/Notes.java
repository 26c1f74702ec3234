package dev.edgewise.node.model.journal;

import dev.edgewise.api.internal.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The notes that a journal held when its node started. */
public record Notes(List<JournalRecord.PutNote> all) {
  private static final Logger LOG = LoggerFactory.getLogger(Notes.class);

  /** Returns a topic's values. One that cannot be read is reported, and stays in the journal. */
  public <T> List<T> under(Topic<T> topic) {
    return under(topic, name -> {});
  }

  /** The same, with a listener for the names of those that cannot be read. */
  public <T> List<T> under(Topic<T> topic, Consumer<String> unreadable) {
    List<T> values = new ArrayList<>();
    for (JournalRecord.PutNote note : all) {
      if (note.topic().equals(topic.name())) {
        try {
          values.add(
              Optional.ofNullable(Wire.mapper().convertValue(note.value(), topic.type()))
                  .orElseThrow());
        } catch (IllegalArgumentException | NoSuchElementException e) {
          LOG.error(
              "The journal's note of {} {} cannot be read, and is passed over",
              topic.name(),
              note.name());
          unreadable.accept(note.name());
        }
      }
    }
    return values;
  }
}
