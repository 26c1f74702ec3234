package dev.edgewise.node.server.barrier;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Superstep;
import dev.edgewise.api.internal.Wire;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * One gang's barrier. No worker can be more than a step ahead, so two steps are all that it keeps.
 */
final class Barrier {
  private final NavigableMap<Integer, JsonNode> arrived = new TreeMap<>();
  private final Set<Integer> ended = new TreeSet<>();
  private Promise<List<JsonNode>> release = Promise.promise();
  private Superstep.Passed last = new Superstep.Passed(-1, List.of());
  private long step;
  private long bytes;

  /** Completes when every worker has arrived. Arriving again changes nothing. */
  Future<List<JsonNode>> arrive(int rank, int worldSize, Superstep at) {
    if (at.step() == last.step()) {
      return Future.succeededFuture(last.values());
    }
    if (at.step() < last.step()) {
      throw new EdgewiseException(
          409, "steps must rise, and the gang has passed step " + last.step());
    }
    if (!arrived.isEmpty() && at.step() != step) {
      throw new EdgewiseException(
          409, "worker %d waits at step %d, not %d".formatted(arrived.firstKey(), step, at.step()));
    }
    if (!arrived.keySet().containsAll(ended)) {
      throw absent();
    }
    Future<List<JsonNode>> released = release.future();
    if (!arrived.containsKey(rank)) {
      JsonNode value = requireNonNullElse(at.value(), NullNode.instance);
      long total = bytes + Wire.bytes(value).length;
      if (total > Wire.MAX_REQUEST_BYTES) {
        throw new EdgewiseException(
            413,
            "the values of one step may have "
                + new ByteSize(Wire.MAX_REQUEST_BYTES)
                + " together");
      }
      bytes = total;
      step = at.step();
      arrived.put(rank, value);
    }
    if (arrived.size() == worldSize) {
      last = new Superstep.Passed(step, List.copyOf(arrived.values()));
      reset().complete(last.values());
    }
    return released;
  }

  void workerEnded(int rank) {
    ended.add(rank);
    if (!arrived.containsKey(rank)) {
      reset().fail(absent());
    }
  }

  private Promise<List<JsonNode>> reset() {
    Promise<List<JsonNode>> waiting = release;
    release = Promise.promise();
    arrived.clear();
    bytes = 0;
    return waiting;
  }

  private EdgewiseException absent() {
    return new EdgewiseException(
        409, "worker " + ended.iterator().next() + " has ended without reaching this step");
  }
}
