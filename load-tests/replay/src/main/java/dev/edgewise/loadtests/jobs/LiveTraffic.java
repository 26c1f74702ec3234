package dev.edgewise.loadtests.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import dev.edgewise.algorithms.ondisc.simulation.SizeKnowledge;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import dev.edgewise.loadtests.trace.JsonFile;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What a node's export says of how its jobs were really scheduled.
 *
 * @param costByTenant the observed cost of each, in ticks
 */
public record LiveTraffic(Policy policy, double fairness, Map<String, Long> costByTenant) {
  private static final List<String> FIELDS = List.of("policy", "fairness", "costByTenant");

  static LiveTraffic read(JsonNode fields) {
    JsonFile.requireObject(fields, "live", FIELDS);
    JsonNode fairness = fields.path("fairness");
    if (fields.hasNonNull("fairness")
        && !(fairness.isNumber() && fairness.asDouble() >= 0 && fairness.asDouble() < 1)) {
      throw new IllegalArgumentException("live.fairness must be a number from 0 to below 1");
    }
    Map<String, Long> costs = new TreeMap<>();
    for (Map.Entry<String, JsonNode> cost : fields.path("costByTenant").properties()) {
      costs.put(cost.getKey(), JsonFile.wholeNumber(cost.getValue(), "a tenant's cost"));
    }
    return new LiveTraffic(
        Policy.named(JsonFile.text(fields.path("policy"), "live.policy")),
        fairness.asDouble(0),
        costs);
  }

  String toJson() {
    String costs =
        costByTenant.entrySet().stream()
            .map(cost -> JsonFile.quoted(cost.getKey()) + ": " + cost.getValue())
            .collect(Collectors.joining(", "));
    return "{\"policy\": %s, \"fairness\": %s, \"costByTenant\": {%s}}"
        .formatted(JsonFile.quoted(policy.label()), fairness, costs);
  }

  /** A node knows a job's estimate if it has one, and never its size. */
  Simulation.Settings settings() {
    return new Simulation.Settings(policy, Speed.ONE, fairness, SizeKnowledge.REQUESTED);
  }

  LiveTraffic plus(LiveTraffic other) {
    Map<String, Long> costs = new TreeMap<>(costByTenant);
    other.costByTenant.forEach((tenant, cost) -> costs.merge(tenant, cost, Math::addExact));
    return new LiveTraffic(policy, fairness, costs);
  }
}
