package dev.edgewise.node.home;

import dev.edgewise.api.JobSpec;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Says which unfinished jobs a draining home gives its heir: those that no node can take, and the
 * gangs that have not started, which may need this very node.
 */
final class HandoverRules {
  private final Placer placer;
  private final Assignments assignments;
  private @Nullable Heir heir;

  HandoverRules(Placer placer, Assignments assignments) {
    this.placer = placer;
    this.assignments = assignments;
  }

  void setHeir(@Nullable Heir next) {
    heir = next;
  }

  /** Returns the node that a job with no worker should go to, if it should leave. */
  Optional<String> heirOf(OpenJob job) {
    JobSpec spec = job.decided().spec();
    return Optional.ofNullable(heir)
        .filter(
            to ->
                job.isAccepted()
                    && to.mayTake(spec)
                    && (spec.workers() != null || !placer.canPlace(job.decided())))
        .map(Heir::name);
  }

  /** Returns the gangs to ask back from their marshal. */
  List<Dispatch> gangsToWithdraw() {
    return heir == null
        ? List.of()
        : assignments.workers().stream()
            .filter(placer::canWithdrawFrom)
            .flatMap(assignments::at)
            .filter(each -> isWaitingGang(each.job()) && heirOf(each.job()).isPresent())
            .toList();
  }

  /** Says why a job will neither end nor leave by itself, to follow its name. */
  Optional<String> whyStuck(OpenJob job, boolean unplaced) {
    if (job.stage() instanceof Stage.Dispatched out) {
      if (!assignments.isInSession(out.node())) {
        return Optional.of("is with " + out.node() + ", which is down");
      }
      if (isWaitingGang(job) && !placer.canWithdrawFrom(out.node())) {
        return Optional.of("waits at " + out.node() + ", whose release is too old to give it back");
      }
    }
    return (unplaced || isWaitingGang(job)) && heir != null && !heir.mayTake(job.decided().spec())
        ? Optional.of(
            "waits, and must stay in the site %s, where no other node is up to take it"
                .formatted(placer.site()))
        : Optional.empty();
  }

  private static boolean isWaitingGang(OpenJob job) {
    return job.decided().spec().workers() != null && !job.hasStarted();
  }
}
