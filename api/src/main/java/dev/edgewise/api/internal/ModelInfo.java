package dev.edgewise.api.internal;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One learned model of a node.
 *
 * @param samples the readings that it has learned from since it was last reset
 * @param refused the readings that it has turned away since the node started
 * @param parameters how many numbers it holds
 * @param comparison how it does beside a simple rule; absent if it has not measured that
 * @param state what it has learned; absent in lists
 */
public record ModelInfo(
    String name,
    long samples,
    long refused,
    int parameters,
    @Nullable Comparison comparison,
    @Nullable JsonNode state) {
  /** What the model and a baseline would have cost on the same recent readings. Lower is better. */
  public record Comparison(String baseline, double cost, double baselineCost) {
    public boolean loses() {
      return cost > baselineCost;
    }
  }

  /** A node's models, by name. */
  public record Listing(List<ModelInfo> items) {}
}
