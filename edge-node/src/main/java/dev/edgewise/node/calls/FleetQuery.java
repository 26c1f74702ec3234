package dev.edgewise.node.calls;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import dev.edgewise.algorithms.hived.Usage;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.ConsolidationPlan;
import dev.edgewise.api.internal.ConsolidationRun;
import dev.edgewise.api.internal.HostReport;
import dev.edgewise.api.internal.Spend;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A question for the fleet's coordinator. */
@JsonSubTypes({
  @JsonSubTypes.Type(FleetQuery.GetSpend.class),
  @JsonSubTypes.Type(FleetQuery.ReportHost.class),
  @JsonSubTypes.Type(FleetQuery.PlanConsolidation.class),
  @JsonSubTypes.Type(FleetQuery.StartConsolidation.class),
  @JsonSubTypes.Type(FleetQuery.GetConsolidationRun.class),
  @JsonSubTypes.Type(FleetQuery.GetCells.class),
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

  /** The tenants that own cells. */
  record Cells(List<Usage> items) {}

  /** A null tenant means all. */
  record GetCells(@Nullable String tenant) implements FleetQuery<Cells> {
    @Override
    public Class<Cells> answerType() {
      return Cells.class;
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

  /** A question about VMs and their hosts. */
  sealed interface OfConsolidation<T> extends FleetQuery<T> {}

  /** Refused with 409 if it is out of order. */
  record ReportHost(HostReport report) implements OfConsolidation<HostReport.Receipt> {
    @Override
    public Class<HostReport.Receipt> answerType() {
      return HostReport.Receipt.class;
    }
  }

  /** Changes nothing. */
  record PlanConsolidation() implements OfConsolidation<ConsolidationPlan> {
    @Override
    public Class<ConsolidationPlan> answerType() {
      return ConsolidationPlan.class;
    }

    @Override
    public Duration hold() {
      return Duration.ofSeconds(30);
    }
  }

  /** Refused with 409 while another run is under way. */
  record StartConsolidation() implements OfConsolidation<ConsolidationRun> {
    @Override
    public Class<ConsolidationRun> answerType() {
      return ConsolidationRun.class;
    }
  }

  /** For one of the latest runs. */
  record GetConsolidationRun(String id) implements OfConsolidation<ConsolidationRun> {
    @Override
    public Class<ConsolidationRun> answerType() {
      return ConsolidationRun.class;
    }
  }
}
