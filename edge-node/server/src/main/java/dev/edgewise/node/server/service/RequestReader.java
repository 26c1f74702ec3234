package dev.edgewise.node.server.service;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Batch;
import dev.edgewise.api.internal.FunctionSpec;
import dev.edgewise.api.internal.Superstep;
import dev.edgewise.api.internal.TypedInput;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.core.port.Refusals;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import java.util.Set;
import java.util.function.Supplier;

/** Reads the bodies of requests: a small one at once, and a large one off the node's loop. */
public final class RequestReader {
  private static final int SMALL_BYTES = 32 << 10;
  private static final int MAX_WAITING = 64;

  /** The bodies that carry a client's own JSON into a journal or to a peer. */
  private static final Set<Class<?>> PASSED_ON =
      Set.of(JobSpec.class, FunctionSpec.class, Batch.class, Superstep.class);

  private final WorkerExecutor thread;
  private int waiting;

  public RequestReader(Vertx vertx) {
    thread = vertx.createSharedWorkerExecutor("edgewise-requests", 1);
  }

  /**
   * Binds a body, or throws a 400. What it returns is known to read back from disk and at peers.
   */
  public static <T extends Record> T bind(byte[] json, Class<T> type) {
    return Refusals.ifMalformed(
        () -> {
          T body = TypedInput.JSON.read(json, type);
          return PASSED_ON.contains(type) && !isPlainJob(body, json)
              ? Wire.readBack(body, type)
              : body;
        });
  }

  /**
   * Returns whether a job is sure to read back unchanged, so that the check can be skipped. Only a
   * payload's numbers, escapes and text beyond ASCII can change.
   */
  private static boolean isPlainJob(Record body, byte[] json) {
    boolean plain = body instanceof JobSpec job && job.payload() == null;
    for (int at = 0; plain && at < json.length; at++) {
      plain = json[at] > 0 && json[at] != '\\';
    }
    return plain;
  }

  /** Does work that grows with a body of this size. Call it on the loop, where it completes. */
  public <T> Future<T> run(int bodyBytes, Supplier<T> work) {
    if (bodyBytes <= SMALL_BYTES) {
      return Future.future(done -> done.complete(work.get()));
    }
    if (waiting >= MAX_WAITING) {
      return Future.failedFuture(
          new EdgewiseException(
              429, "the node is busy: " + MAX_WAITING + " large requests are waiting to be read"));
    }
    waiting++;
    return thread.executeBlocking(work::get, false).andThen(done -> waiting--);
  }
}
