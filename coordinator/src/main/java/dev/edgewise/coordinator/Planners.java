package dev.edgewise.coordinator;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.coordinator.cloud.Tuner;
import dev.edgewise.coordinator.consolidation.Consolidator;
import dev.edgewise.node.core.duty.CoordinatorRole;
import dev.edgewise.node.core.duty.Duty;
import dev.edgewise.node.core.duty.DutyPeriod;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.server.feature.Feature;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The tuning of machine types and the consolidation of hosts, while this node is the coordinator.
 */
final class Planners implements Duty {
  static final Set<String> TOPICS = Set.of(Tuner.TOPIC_NAME, Consolidator.TOPIC_NAME);

  private record Acting(Tuner tuner, Optional<Consolidator> consolidator) {}

  private final CoordinatorSettings settings;
  private final Feature.Parts node;
  private final CoordinatorRole role;
  private @Nullable Acting acting;

  Planners(CoordinatorSettings settings, Feature.Parts node, CoordinatorRole role) {
    this.settings = settings;
    this.node = node;
    this.role = role;
  }

  void serve() {
    node.calls().serve(Queries.ChooseMachine.class, job -> acting().tuner().choose(job));
    node.calls().serveAtOnce(Queries.TunedRun.class, run -> acting().tuner().learn(run));
    Consolidator.serve(
        node.calls(),
        () ->
            acting()
                .consolidator()
                .orElseThrow(
                    () ->
                        new EdgewiseException(
                            409, "the coordinator's config has no consolidation.hosts")));
  }

  @Override
  public void begin(DutyPeriod period, Notes notes) {
    acting =
        new Acting(
            new Tuner(settings.tiers(), period.journal(), notes, node.models(), node.context()),
            Optional.ofNullable(settings.consolidation())
                .map(
                    hosts ->
                        new Consolidator(
                            hosts, node.loop(), period, notes, node.models(), node.context())));
  }

  @Override
  public void end() {
    if (acting != null) {
      acting.tuner().close();
      acting.consolidator().ifPresent(Consolidator::close);
    }
    acting = null;
  }

  private Acting acting() {
    if (acting == null || !role.mayAct()) {
      throw role.refusal();
    }
    return acting;
  }
}
