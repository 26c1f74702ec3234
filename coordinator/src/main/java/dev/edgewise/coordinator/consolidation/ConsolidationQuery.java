package dev.edgewise.coordinator.consolidation;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.api.internal.ConsolidationPlan;
import dev.edgewise.api.internal.ConsolidationRun;
import dev.edgewise.api.internal.HostReport;
import dev.edgewise.node.model.peer.Query;
import java.time.Duration;

/** A question for the coordinator about VMs and their hosts. */
public sealed interface ConsolidationQuery<T> extends Query<T> {
  /** Refused with 409 if it is out of order. */
  @JsonTypeName("ReportHost")
  record ReportHost(HostReport report) implements ConsolidationQuery<HostReport.Receipt> {}

  /** Changes nothing. */
  @JsonTypeName("PlanConsolidation")
  record Plan() implements ConsolidationQuery<ConsolidationPlan> {
    @Override
    public Duration hold() {
      return Duration.ofSeconds(30);
    }
  }

  /** Refused with 409 while another run is under way. */
  @JsonTypeName("StartConsolidation")
  record Start() implements ConsolidationQuery<ConsolidationRun> {}

  /** For one of the latest runs. */
  @JsonTypeName("GetConsolidationRun")
  record GetRun(String id) implements ConsolidationQuery<ConsolidationRun> {}
}
