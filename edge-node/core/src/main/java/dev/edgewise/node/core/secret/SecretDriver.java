package dev.edgewise.node.core.secret;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.ResourceUsage;
import java.util.Map;

/**
 * Starts attempts with their secrets as variables. Only the driver behind it sees a spec that holds
 * values, so none reaches a journal, a peer or a client.
 */
public final class SecretDriver implements Driver<Assignment> {
  private final Driver<Assignment> driver;
  private final SecretStaging staging;
  private final Loop loop;

  public SecretDriver(Driver<Assignment> driver, SecretStaging staging, Loop loop) {
    this.driver = driver;
    this.staging = staging;
    this.loop = loop;
  }

  @Override
  public Task start(Assignment attempt, Listener listener) {
    Assignment withValues;
    try {
      withValues = staging.withValues(attempt);
    } catch (EdgewiseException removed) {
      loop.later(() -> listener.ended(new Failed(removed.getMessage())));
      return new NeverStarted();
    }
    return driver.start(withValues, listener);
  }

  @Override
  public Map<Assignment, Task> recover(Map<Assignment, Listener> survivors) {
    return driver.recover(survivors);
  }

  private final class NeverStarted implements Task {
    @Override
    public void pause() {}

    @Override
    public void resume() {}

    @Override
    public void stop() {}

    @Override
    public void usage(Reply<ResourceUsage> reply) {
      loop.later(() -> reply.ok(ResourceUsage.UNKNOWN));
    }
  }
}
