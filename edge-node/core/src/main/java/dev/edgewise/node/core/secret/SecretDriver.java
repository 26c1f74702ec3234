package dev.edgewise.node.core.secret;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.SecretValue;
import dev.edgewise.api.internal.Wire;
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
  private final Secrets secrets;
  private final SecretStaging staging;
  private final Loop loop;

  public SecretDriver(
      Driver<Assignment> driver, Secrets secrets, SecretStaging staging, Loop loop) {
    this.driver = driver;
    this.secrets = secrets;
    this.staging = staging;
    this.loop = loop;
  }

  @Override
  public Task start(Assignment attempt, Listener listener) {
    if (attempt.spec().secrets().isEmpty()) {
      return driver.start(attempt, listener);
    }
    String tenant = attempt.tenant();
    Map<String, SecretValue> staged = staging.take(attempt.run());
    JobSpec.Builder job = withoutSecrets(attempt.spec()).toBuilder();
    for (Map.Entry<String, String> variable : attempt.spec().secrets().entrySet()) {
      String name = variable.getValue();
      if (!secrets.exists(tenant, name)) {
        staging.discard(attempt);
        loop.later(() -> listener.ended(new Failed("the secret '" + name + "' was removed")));
        return new NeverStarted();
      }
      // The staged value serves only while a replacement is still on its way here.
      SecretValue value =
          secrets.held(tenant, name).orElseGet(() -> requireNonNull(staged.get(name)));
      job.env(variable.getKey(), value.text());
    }
    return driver.start(
        new Assignment(attempt.run(), tenant, job.build(), attempt.attempt(), attempt.position()),
        listener);
  }

  @Override
  public Map<Assignment, Task> recover(Map<Assignment, Listener> survivors) {
    return driver.recover(survivors);
  }

  // A spec cannot have one variable in both env and secrets.
  private static JobSpec withoutSecrets(JobSpec job) {
    ObjectNode fields = (ObjectNode) Wire.tree(job);
    fields.remove("secrets");
    return Wire.mapper().convertValue(fields, JobSpec.class);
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
