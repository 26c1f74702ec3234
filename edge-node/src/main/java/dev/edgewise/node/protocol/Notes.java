package dev.edgewise.node.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.internal.Wire;
import java.util.List;

/** What a {@link Notebook} held when its node started. */
public record Notes(List<Note> all) {
  public record Note(String topic, String name, JsonNode value) {}

  public <T> List<T> under(String topic, Class<T> type) {
    return all.stream()
        .filter(note -> note.topic().equals(topic))
        .map(note -> Wire.mapper().convertValue(note.value(), type))
        .toList();
  }
}
