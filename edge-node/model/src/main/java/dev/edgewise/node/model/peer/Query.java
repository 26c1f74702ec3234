package dev.edgewise.node.model.peer;

import com.fasterxml.jackson.annotation.JsonTypeName;
import java.time.Duration;

/**
 * A question for another node, whose answer is a {@code T}. Asking twice must be harmless. Any
 * module may declare one, as a record with a {@link JsonTypeName}, and register what answers it.
 */
@SuppressWarnings("UnusedTypeParameter") // The caller's and the handler's types follow from it.
public interface Query<T> {
  /** Returns how much longer than usual the answer may take. */
  default Duration hold() {
    return Duration.ZERO;
  }
}
