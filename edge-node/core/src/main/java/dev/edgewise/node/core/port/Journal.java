package dev.edgewise.node.core.port;

import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Topic;
import java.util.Optional;

/**
 * A node's durable memory.
 *
 * <ol>
 *   <li>No call blocks. Records become durable in the order in which they were appended.
 *   <li>Callbacks come on the node's loop, and never before those of earlier records, except that a
 *       failing disk does not hold up reads and refusals.
 *   <li>Only {@link #tryAppend} gives up. Other writes are tried until the disk takes them.
 * </ol>
 */
public interface Journal {
  void append(JournalRecord record, Runnable durable);

  /** Appends a record that nothing waits for, and that may therefore wait for the next sync. */
  void appendLazily(JournalRecord record);

  /** Appends a record, or refuses it if the disk fails. */
  void tryAppend(JournalRecord record, Reply<Boolean> durable);

  /** Calls back once every record appended so far is durable. */
  void afterWrites(Runnable durable);

  /** Says what is wrong with the disk, while writes are failing. */
  Optional<String> failure();

  /** Writes a note, whose value must be immutable. */
  default <T> void put(Topic<T> topic, String name, T value, Runnable durable) {
    append(topic.put(name, value), durable);
  }

  default <T> void put(Topic<T> topic, String name, T value) {
    put(topic, name, value, () -> {});
  }

  default void erase(Topic<?> topic, String name, Runnable durable) {
    append(topic.erase(name), durable);
  }

  default void erase(Topic<?> topic, String name) {
    erase(topic, name, () -> {});
  }
}
