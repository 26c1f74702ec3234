package dev.edgewise.node.core.home;

import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.RunId;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The jobs that a home has asked back from their workers, in order to move them. */
final class Withdrawals {
  private static final int MAX_UNDER_WAY = 64;

  /**
   * A worker does not answer for a job that has started, and its report may be lost with its
   * session.
   */
  private static final long EXPIRY_MICROS = 2_000_000;

  private record Withdrawal(RunId run, Placer.Move move, long at) {}

  private final Loop loop;
  private final Placer placer;
  private final Map<OpenJob, Withdrawal> underWay = new LinkedHashMap<>();

  Withdrawals(Loop loop, Placer placer) {
    this.loop = loop;
    this.placer = placer;
  }

  /**
   * Returns whether the job should be asked back, and if so counts it in the quotes for later
   * moves.
   */
  boolean begin(DispatchedJob dispatch, Assignment assignment, long waitCost) {
    OpenJob job = dispatch.job();
    underWay
        .entrySet()
        .removeIf(
            each ->
                !each.getKey().isCurrent(each.getValue().run())
                    || each.getKey().hasStarted()
                    || loop.nowMicros() - each.getValue().at() > EXPIRY_MICROS);
    if (!placer.movesJobs() || underWay.size() >= MAX_UNDER_WAY || underWay.containsKey(job)) {
      return false;
    }
    Optional<Placer.Move> move =
        placer.move(
            assignment,
            dispatch.out().node(),
            waitCost,
            job.moves(),
            underWay.values().stream().map(Withdrawal::move).toList());
    move.ifPresent(
        to -> {
          underWay.put(job, new Withdrawal(assignment.run(), to, loop.nowMicros()));
          job.askedBack();
        });
    return move.isPresent();
  }
}
