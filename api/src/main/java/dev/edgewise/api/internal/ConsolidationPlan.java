package dev.edgewise.api.internal;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The steps to take in order, and what the next slot is expected to use without and with them.
 *
 * @param notes what was left out or held in place, and why
 */
public record ConsolidationPlan(
    List<Step> steps, Usage before, Usage after, double savedWatts, List<String> notes) {
  /** Which of the operator's commands a step runs. */
  public enum Action {
    @JsonProperty("wake")
    WAKE,
    @JsonProperty("migrate")
    MIGRATE,
    @JsonProperty("sleep")
    SLEEP
  }

  /** Only a migration has a VM and a source, and its host is the target. */
  public record Step(Action action, String host, @Nullable String vm, @Nullable String from) {
    public String inWords() {
      return switch (action) {
        case WAKE -> "wake " + host;
        case MIGRATE -> "migrate %s from %s to %s".formatted(vm, from, host);
        case SLEEP -> "sleep " + host;
      };
    }
  }

  /** Shortage is unserved demand in hosts' capacities, summed over the hosts. */
  public record Usage(double watts, double shortage, int awake) {}
}
