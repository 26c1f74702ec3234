package dev.edgewise.node.server.barrier;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.run.RunId;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The barriers of the gangs whose rank 0 is on this node. Losing the node ends those gangs anyway,
 * so a barrier needs no copy. On the loop.
 */
public final class Barriers {
  private final Loop loop;
  private final Predicate<RunId> isHeld;
  private final Map<RunId, Barrier> byLeader = new HashMap<>();

  /** A barrier lasts for as long as this node holds its leader's run, ended or not. */
  public Barriers(Loop loop, Predicate<RunId> isHeld) {
    this.loop = loop;
    this.isHeld = isHeld;
  }

  public Future<BarrierQuery.Gathered> arrive(BarrierQuery.Arrive arrival) {
    Future<List<JsonNode>> released =
        barrierOf(arrival.leader()).arrive(arrival.rank(), arrival.worldSize(), arrival.step());
    Promise<List<JsonNode>> answer = Promise.promise();
    Loop.Alarm limit =
        loop.after(Durations.toMicros(arrival.hold()), () -> answer.tryComplete(List.of()));
    released.onComplete(answer::tryComplete, answer::tryFail);
    return answer.future().andThen(answered -> limit.cancel()).map(BarrierQuery.Gathered::new);
  }

  public boolean workerEnded(BarrierQuery.WorkerEnded end) {
    barrierOf(end.leader()).workerEnded(end.rank());
    return true;
  }

  private Barrier barrierOf(RunId leader) {
    if (!isHeld.test(leader)) {
      throw new EdgewiseException(409, "the gang has ended");
    }
    if (!byLeader.containsKey(leader)) {
      byLeader.keySet().removeIf(isHeld.negate());
    }
    return byLeader.computeIfAbsent(leader, unused -> new Barrier());
  }
}
