package dev.edgewise.node.drivers;

import dev.edgewise.api.JobContext;
import dev.edgewise.api.JobHandler;

/** Returns its payload: the smallest job there is, for trying a fleet out. */
final class EchoHandler implements JobHandler {
  @Override
  public String name() {
    return "edgewise.echo";
  }

  @Override
  public Object run(JobContext job) {
    return job.payload();
  }

  @Override
  public boolean isNonBlocking() {
    return true;
  }
}
