package dev.edgewise.node.drivers;

import static java.util.Objects.requireNonNullElseGet;

import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.node.core.port.InstanceDriver;
import dev.edgewise.node.model.run.Assignment;
import io.vertx.core.Context;
import io.vertx.core.http.HttpClientAgent;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs the instances of functions as commands of a {@link LocalDriver}, whose closing ends them.
 */
public final class LocalInstances implements InstanceDriver, AutoCloseable {
  /** An instance that is stopped has no call to finish, and a job may be waiting for its room. */
  private static final Duration LONGEST_GRACE = Duration.ofSeconds(2);

  private final LocalDriver driver;
  private final JobLogs logs;
  private final CallBodies bodies;
  private final Context context;
  private volatile @Nullable HttpClientAgent client;

  /** The context is the loop's. */
  public LocalInstances(
      LocalDriver driver,
      JobLogs logs,
      Workspaces workspaces,
      Workspaces.OutputStore outputs,
      Context context) {
    this.driver = driver;
    this.logs = logs;
    this.bodies = new CallBodies(context, workspaces, outputs);
    this.context = context;
  }

  @Override
  public Server start(Assignment assignment, Listener listener) {
    HttpClientAgent http = requireNonNullElseGet(client, () -> context.owner().createHttpClient());
    client = http;
    LocalInstance instance =
        new LocalInstance(
            new LocalInstance.Parts(driver.threads(), logs, bodies, http),
            driver.contextOf(assignment, LONGEST_GRACE),
            listener);
    driver.begin(instance.task());
    return instance;
  }

  @Override
  public void close() {
    Optional.ofNullable(client).ifPresent(HttpClientAgent::close);
  }
}
