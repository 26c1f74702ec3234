package dev.edgewise.coordinator.cloud;

import dev.edgewise.node.core.cloud.CloudTask;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.drivers.JobLogs;
import io.vertx.core.WorkerExecutor;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.Map;

/** Runs each attempt as a batch job of a Nomad cluster. */
public final class NomadDriver implements Driver<CloudTask> {
  private final Loop loop;
  private final WorkerExecutor workers;
  private final JobLogs logs;

  /** The workers make the calls that block. */
  public NomadDriver(Loop loop, WorkerExecutor workers, JobLogs logs) {
    this.loop = loop;
    this.workers = workers;
    this.logs = logs;
  }

  @Override
  public Task start(CloudTask attempt, Listener listener) {
    return task(attempt, listener).register();
  }

  @Override
  public Map<CloudTask, Task> recover(Map<CloudTask, Listener> survivors) {
    Map<CloudTask, Task> tasks = new LinkedHashMap<>();
    survivors.forEach(
        (attempt, listener) -> tasks.put(attempt, task(attempt, listener).resumePolling()));
    return tasks;
  }

  private NomadTask task(CloudTask attempt, Listener listener) {
    // An attempt that is over has its whole log, which opening a copy would overwrite.
    OutputStream copy =
        attempt.isOver()
            ? OutputStream.nullOutputStream()
            : logs.openCopy(attempt.assignment().run());
    return new NomadTask(attempt, listener, loop, workers, new NomadLog(copy));
  }
}
