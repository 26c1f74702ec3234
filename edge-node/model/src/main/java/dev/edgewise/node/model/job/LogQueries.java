package dev.edgewise.node.model.job;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.node.model.peer.Query;
import dev.edgewise.node.model.run.RunLocation;
import java.time.Duration;
import java.util.List;

/** The questions about the logs that a draining node leaves with its heir. */
public interface LogQueries {
  /** The first protocol that has them. */
  int PROTOCOL = 5;

  /** How much a node takes of another's logs. */
  record Room(long bytes, int files) {}

  /** A part of the log of that name. */
  @SuppressWarnings("ArrayRecordComponent") // Passed on once, never compared or changed.
  record Piece(String log, long offset, byte[] bytes) {}

  /** Whether a node has a log, and whether it knows that the log's worker drained and went. */
  record Whereabouts(boolean here, boolean workerHasLeft) {}

  /** From a draining node to its heir. */
  @JsonTypeName("GetLogRoom")
  record GetRoom() implements Query<Room> {}

  /** From a draining node to its heir, with each log's pieces in order. */
  @JsonTypeName("InheritLogs")
  record Inherit(List<Piece> pieces) implements Query<Boolean> {
    @Override
    public Duration hold() {
      return Duration.ofSeconds(30);
    }
  }

  /** To any node, when the worker does not answer. */
  @JsonTypeName("FindLog")
  record Find(RunLocation run) implements Query<Whereabouts> {}
}
