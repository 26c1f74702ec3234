package dev.edgewise.node.server.service;

import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.LogQueries;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.run.LogChunk;
import dev.edgewise.node.support.Calls;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;

/** Reads a run's log from whichever node has it now. On the loop. */
public final class LogFinder {
  private final Peers peers;
  private final Calls calls;
  private final FleetService fleet;

  public LogFinder(Peers peers, Calls calls, FleetService fleet) {
    this.peers = peers;
    this.calls = calls;
    this.fleet = fleet;
  }

  /**
   * Reads the cursor's next chunk.
   *
   * @param over whether the attempt has ended, which is when its log may have left its worker
   */
  Future<LogChunk> readNext(LogCursor cursor, JobHistory.Run run, String home, boolean over) {
    return read(cursor, cursor.holder)
        .recover(
            failure -> {
              if (!over) {
                return Future.failedFuture(failure);
              }
              // A cloud machine's logs are copied to the job's home before the machine is released.
              boolean onCloudMachine =
                  run.tier() != null && !cursor.source.node().equals(fleet.coordinator());
              return onCloudMachine ? read(cursor, home) : readFromHeir(cursor, failure);
            });
  }

  /** Looks for the heir of a worker that has drained and gone, and has the cursor remember it. */
  private Future<LogChunk> readFromHeir(LogCursor cursor, Throwable ifNowhere) {
    List<String> nodes =
        peers.homes().stream()
            .filter(node -> !node.equals(cursor.source.node()))
            .filter(node -> !peers.isOlderThan(LogQueries.PROTOCOL, node))
            .toList();
    return calls
        .askEach(nodes, node -> new LogQueries.Find(cursor.source))
        .compose(
            answers -> {
              for (Map.Entry<String, LogQueries.Whereabouts> answer :
                  answers.resultsByNode().entrySet()) {
                if (answer.getValue().here()) {
                  cursor.holder = answer.getKey();
                  return read(cursor, cursor.holder);
                }
              }
              // The run wrote nothing, or its log has made room for newer ones.
              boolean isEmpty =
                  answers.failedNodes().isEmpty()
                      && answers.results().anyMatch(LogQueries.Whereabouts::workerHasLeft);
              return isEmpty
                  ? Future.succeededFuture(new LogChunk(new byte[0], true))
                  : Future.failedFuture(ifNowhere);
            });
  }

  private Future<LogChunk> read(LogCursor cursor, String node) {
    return calls.ask(node, new Queries.ReadLog(cursor.source.id(), cursor.offset));
  }
}
