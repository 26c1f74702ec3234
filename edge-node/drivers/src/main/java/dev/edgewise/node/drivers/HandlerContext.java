package dev.edgewise.node.drivers;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.edgewise.api.JobContext;

/** What a handler is told of its job, on whichever thread it runs. */
abstract class HandlerContext implements JobContext {
  private final TaskContext task;
  private final JsonNode payload;

  HandlerContext(TaskContext task) {
    this.task = task;
    JsonNode submitted = task.spec().payload();
    // A copy: the next attempt must get the payload as it was submitted.
    payload = submitted == null ? NullNode.getInstance() : submitted.deepCopy();
  }

  @Override
  public String jobId() {
    return task.jobId();
  }

  @Override
  public int attempt() {
    return task.attempt();
  }

  @Override
  public String node() {
    return task.settings().node();
  }

  @Override
  public JsonNode payload() {
    return payload;
  }
}
