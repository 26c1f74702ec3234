package dev.edgewise.node.calls;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Superstep;
import dev.edgewise.node.protocol.RunId;
import java.time.Duration;
import java.util.List;

/** A question about a gang. */
@JsonSubTypes({
  @JsonSubTypes.Type(GangQuery.CheckGang.class),
  @JsonSubTypes.Type(GangQuery.Arrive.class),
  @JsonSubTypes.Type(GangQuery.WorkerEnded.class)
})
public sealed interface GangQuery<T> extends Query<T> {
  /** How long a barrier holds an answer back, before its caller must ask again. */
  Duration BARRIER_HOLD = Duration.ofSeconds(10);

  /** What each rank brought to a step; empty while some have yet to arrive. */
  record Gathered(List<JsonNode> values) {}

  /** To the marshal, which refuses a gang that can never run. */
  record CheckGang(String tenant, JobSpec gang) implements GangQuery<Boolean> {
    @Override
    public Class<Boolean> answerType() {
      return Boolean.class;
    }
  }

  /** To the node of a gang's rank 0. */
  record Arrive(RunId leader, int rank, int worldSize, Superstep step)
      implements GangQuery<Gathered> {
    @Override
    public Class<Gathered> answerType() {
      return Gathered.class;
    }

    @Override
    public Duration hold() {
      return BARRIER_HOLD;
    }
  }

  /** To the same node, so that nobody waits for a worker that will not come. */
  record WorkerEnded(RunId leader, int rank) implements GangQuery<Boolean> {
    @Override
    public Class<Boolean> answerType() {
      return Boolean.class;
    }
  }
}
