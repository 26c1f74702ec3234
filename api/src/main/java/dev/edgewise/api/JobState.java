package dev.edgewise.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where a job stands. A job never leaves a final state. */
public enum JobState {
  /** Accepted, and waiting for a node, a slot or its next attempt. */
  QUEUED,
  RUNNING,
  /** Started, and stopped for now so that a more urgent job can use its slot. */
  PAUSED,
  SUCCEEDED,
  FAILED,
  CANCELLED,
  TIMED_OUT,
  /** Its node crashed or stayed silent, and it had no retry left. It may or may not have run. */
  LOST;

  private final String label = name().toLowerCase(Locale.ROOT).replace('_', '-');

  public boolean isFinal() {
    return this != QUEUED && this != RUNNING && this != PAUSED;
  }

  /** Returns the name used in JSON and on the command line, such as {@code timed-out}. */
  @JsonValue
  public String label() {
    return label;
  }

  /** Returns the state with that {@link #label()}, in any letter case. */
  public static JobState named(String label) {
    for (JobState state : values()) {
      if (state.label.equalsIgnoreCase(label)) {
        return state;
      }
    }
    throw new IllegalArgumentException(
        "'"
            + label
            + "' is not a state; the states are "
            + Stream.of(values()).map(JobState::label).collect(Collectors.joining(", ")));
  }
}
