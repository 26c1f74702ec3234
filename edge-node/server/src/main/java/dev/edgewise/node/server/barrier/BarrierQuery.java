package dev.edgewise.node.server.barrier;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.internal.Superstep;
import dev.edgewise.node.model.peer.Query;
import dev.edgewise.node.model.run.RunId;
import java.time.Duration;
import java.util.List;

/** A question for the barrier of a gang. */
public sealed interface BarrierQuery<T> extends Query<T> {
  /** How long a barrier holds an answer back, before its caller must ask again. */
  Duration BARRIER_HOLD = Duration.ofSeconds(10);

  /** What each rank brought to a step; empty while some have yet to arrive. */
  record Gathered(List<JsonNode> values) {}

  /** To the node of a gang's rank 0. */
  @JsonTypeName("Arrive")
  record Arrive(RunId leader, int rank, int worldSize, Superstep step)
      implements BarrierQuery<Gathered> {
    @Override
    public Duration hold() {
      return BARRIER_HOLD;
    }
  }

  /** To the same node, so that nobody waits for a worker that will not come. */
  @JsonTypeName("WorkerEnded")
  record WorkerEnded(RunId leader, int rank) implements BarrierQuery<Boolean> {}
}
