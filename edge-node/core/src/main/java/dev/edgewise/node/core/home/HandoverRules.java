package dev.edgewise.node.core.home;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.model.job.Stage;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Says which unfinished jobs a draining home gives its heir: those that no node can take, and the
 * gangs that have not started, which may need this very node.
 */
final class HandoverRules {
  private final Placer placer;
  private final DispatchIndex dispatches;
  private final Predicate<OpenJob> isAwaited;
  private @Nullable Heir heir;

  /** A job that others wait for stays with them, since they can only wait at its home. */
  HandoverRules(Placer placer, DispatchIndex dispatches, Predicate<OpenJob> isAwaited) {
    this.isAwaited = isAwaited;
    this.placer = placer;
    this.dispatches = dispatches;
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
                    && !isAwaited.test(job)
                    && to.objection(spec, placer.site()).isEmpty()
                    && (job.isWithController()
                        || placer.gangs().needsController(spec)
                        || !placer.canPlace(job.decided())))
        .map(Heir::name);
  }

  /** Returns the gangs to ask back from their gang controller. */
  List<DispatchedJob> gangsToWithdraw() {
    return heir == null
        ? List.of()
        : dispatches.workers().stream()
            .flatMap(dispatches::at)
            .filter(each -> isWaitingGang(each.job()) && heirOf(each.job()).isPresent())
            .toList();
  }

  /** Says why a job will neither end nor leave by itself, to follow its name. */
  Optional<String> whyStuck(OpenJob job, boolean unplaced) {
    if (job.stage() instanceof Stage.Dispatched out && !dispatches.isInSession(out.node())) {
      return Optional.of("is with " + out.node() + ", which is down");
    }
    return Optional.ofNullable(heir)
        .filter(to -> unplaced || isWaitingGang(job))
        .flatMap(
            to ->
                isAwaited.test(job)
                    ? Optional.of(
                        "other jobs here wait for it; cancel it, or bring up a node that can run it")
                    : to.objection(job.decided().spec(), placer.site()))
        .map(why -> "waits, and " + why);
  }

  private static boolean isWaitingGang(OpenJob job) {
    return job.isWithController() && !job.hasStarted();
  }
}
