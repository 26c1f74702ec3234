package dev.edgewise.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;

/** What a {@link JobHandler} knows of the attempt it runs. Implemented by Edgewise alone. */
public interface JobContext {
  String jobId();

  /** Returns the attempt's number, from 1. */
  int attempt();

  /** Returns the name of the node that runs it. */
  String node();

  /** Returns the job's payload; a JSON null if it has none. */
  JsonNode payload();

  /**
   * Returns the attempt's own directory, which holds its inputs and is removed afterwards. Outputs
   * are written here.
   */
  Path directory() throws IOException;

  /** Adds a line to the job's log. */
  void log(String line);

  /**
   * Returns at once, unless a more urgent job needs the slot: then it blocks until this job's next
   * turn.
   *
   * @throws InterruptedException if the job was cancelled or timed out
   */
  void checkpoint() throws InterruptedException;
}
