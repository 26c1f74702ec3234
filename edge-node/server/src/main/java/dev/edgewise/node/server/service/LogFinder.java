package dev.edgewise.node.server.service;

import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.model.job.LogQueries;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.run.LogChunk;
import dev.edgewise.node.support.Calls;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;

/** Reads a run's log from the heir of a worker that has drained and gone. On the loop. */
public final class LogFinder {
  private final Peers peers;
  private final Calls calls;

  public LogFinder(Peers peers, Calls calls) {
    this.peers = peers;
    this.calls = calls;
  }

  /** Reads the next chunk wherever it is, and has the cursor remember the place. */
  Future<LogChunk> readElsewhere(LogCursor cursor, Throwable ifNowhere) {
    List<String> nodes =
        peers.homes().stream()
            .filter(node -> !node.equals(cursor.source.node()))
            .filter(node -> !peers.isOlderThan(LogQueries.PROTOCOL, node))
            .toList();
    return calls
        .askEach(nodes, node -> new LogQueries.Find(cursor.source))
        .compose(
            answers -> {
              for (Map.Entry<String, Future<LogQueries.Whereabouts>> answer : answers.entrySet()) {
                if (answer.getValue().succeeded() && answer.getValue().result().here()) {
                  cursor.keeper = answer.getKey();
                  return calls.ask(
                      cursor.keeper, new Queries.ReadLog(cursor.source.id(), cursor.offset));
                }
              }
              // The run wrote nothing, or its log has made room for newer ones.
              boolean isEmpty =
                  answers.values().stream().allMatch(Future::succeeded)
                      && answers.values().stream().anyMatch(each -> each.result().workerHasLeft());
              return isEmpty
                  ? Future.succeededFuture(new LogChunk(new byte[0], true))
                  : Future.failedFuture(ifNowhere);
            });
  }
}
