package dev.edgewise.node.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.internal.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a {@link Notebook} held when its node started. */
public record Notes(List<Note> all) {
  public record Note(String topic, String name, JsonNode value) {}

  private static final Logger LOG = LoggerFactory.getLogger(Notes.class);

  /** Returns a topic's values. One that cannot be read is reported, and stays in the journal. */
  public <T> List<T> under(String topic, Class<T> type) {
    return under(topic, type, name -> {});
  }

  /** The same, with a listener for the names of those that cannot be read. */
  public <T> List<T> under(String topic, Class<T> type, Consumer<String> unreadable) {
    List<T> values = new ArrayList<>();
    for (Note note : all) {
      if (note.topic().equals(topic)) {
        try {
          values.add(
              Optional.ofNullable(Wire.mapper().convertValue(note.value(), type)).orElseThrow());
        } catch (IllegalArgumentException | NoSuchElementException e) {
          LOG.error(
              "The journal's note of {} {} cannot be read, and is passed over", topic, note.name());
          unreadable.accept(note.name());
        }
      }
    }
    return values;
  }
}
