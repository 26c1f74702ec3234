package dev.edgewise.node.calls;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Spend;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A question for the fleet's coordinator. */
@JsonSubTypes({
  @JsonSubTypes.Type(FleetQuery.GetSpend.class),
  @JsonSubTypes.Type(FleetQuery.ChooseMachine.class),
  @JsonSubTypes.Type(FleetQuery.TunedRun.class)
})
public sealed interface FleetQuery<T> extends Query<T> {
  /** A null tenant means all. */
  record GetSpend(@Nullable String tenant, int days) implements FleetQuery<Spend> {
    @Override
    public Class<Spend> answerType() {
      return Spend.class;
    }
  }

  /** Answered with the name of the machine type for a tuned job's next run. */
  record ChooseMachine(String tenant, String kind, JobSpec.Tune tune, long memoryBytes)
      implements FleetQuery<String> {
    @Override
    public Class<String> answerType() {
      return String.class;
    }
  }

  /** From the home of a tuned job that has ended. */
  record TunedRun(
      String tenant,
      String kind,
      JobSpec.Tune tune,
      String type,
      Duration runTime,
      boolean completed)
      implements FleetQuery<Boolean> {
    @Override
    public Class<Boolean> answerType() {
      return Boolean.class;
    }
  }
}
