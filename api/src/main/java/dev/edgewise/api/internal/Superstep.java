package dev.edgewise.api.internal;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a gang's worker brings to the barrier. */
public record Superstep(Long step, @Nullable JsonNode value) {
  public Superstep {
    if (step == null || step < 0) {
      throw new IllegalArgumentException("step must be a whole number from 0");
    }
  }

  /** What all workers brought, by rank. */
  public record Passed(long step, List<JsonNode> values) {}
}
