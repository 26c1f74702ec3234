package dev.edgewise.node.core.secret;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.SecretValue;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.StoredFile;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.RunId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Gets an attempt its secrets, ahead of its files. They stay in memory until it starts. */
public final class SecretStaging implements JobFiles {
  private final JobFiles files;
  private final Secrets secrets;
  private final Loop loop;

  /** By name. A run's map is empty while its values are on their way. */
  private final Map<RunId, Map<String, SecretValue>> staged = new HashMap<>();

  public SecretStaging(JobFiles files, Secrets secrets, Loop loop) {
    this.files = files;
    this.secrets = secrets;
    this.loop = loop;
  }

  @Override
  public void stage(Assignment assignment, Reply<Boolean> reply) {
    if (assignment.spec().secrets().isEmpty()) {
      files.stage(assignment, reply);
      return;
    }
    Map<String, SecretValue> values = new HashMap<>();
    staged.put(assignment.run(), values);
    Reply<Boolean> outcome =
        Reply.of(
            reply::ok,
            refusal -> {
              staged.remove(assignment.run());
              reply.refuse(refusal);
            });
    Consumer<Runnable> unlessDiscarded =
        step ->
            loop.later(
                () -> {
                  if (isStaging(assignment, values)) {
                    step.run();
                  }
                });
    secrets.gather(
        assignment,
        Reply.of(
            here -> unlessDiscarded.accept(() -> open(assignment, values, outcome)),
            refusal -> unlessDiscarded.accept(() -> outcome.refuse(refusal))));
  }

  @Override
  public void discard(Assignment assignment) {
    staged.remove(assignment.run());
    files.discard(assignment);
  }

  /**
   * Returns a staged attempt with its secrets as variables, for a driver's eyes only. If one has
   * been removed since, it discards the attempt's files and throws a refusal.
   */
  public Assignment withValues(Assignment attempt) {
    if (attempt.spec().secrets().isEmpty()) {
      return attempt;
    }
    String tenant = attempt.tenant();
    Map<String, SecretValue> values = requireNonNullElse(staged.remove(attempt.run()), Map.of());
    JobSpec.Builder job = withoutSecrets(attempt.spec()).toBuilder();
    for (Map.Entry<String, String> variable : attempt.spec().secrets().entrySet()) {
      String name = variable.getValue();
      if (!secrets.exists(tenant, name)) {
        discard(attempt);
        throw new EdgewiseException(400, "the secret '" + name + "' was removed");
      }
      // The staged value serves only while a replacement is still on its way here.
      SecretValue value =
          secrets.held(tenant, name).orElseGet(() -> requireNonNull(values.get(name)));
      job.env(variable.getKey(), value.text());
    }
    return new Assignment(
        attempt.run(), tenant, job.build(), attempt.attempt(), attempt.position());
  }

  // A spec cannot have one variable in both env and secrets.
  private static JobSpec withoutSecrets(JobSpec job) {
    ObjectNode fields = (ObjectNode) Wire.tree(job);
    fields.remove("secrets");
    return Wire.mapper().convertValue(fields, JobSpec.class);
  }

  @SuppressWarnings("ReferenceEquality") // Each call of stage has a map of its own.
  private boolean isStaging(Assignment assignment, Map<String, SecretValue> values) {
    return staged.get(assignment.run()) == values;
  }

  private void open(Assignment assignment, Map<String, SecretValue> values, Reply<Boolean> reply) {
    JobSpec job = assignment.spec();
    for (String name : job.secrets().values()) {
      Optional<SecretValue> value = secrets.held(assignment.tenant(), name);
      if (value.isEmpty()) {
        reply.refuse(new EdgewiseException(503, "the secret '" + name + "' has just been changed"));
        return;
      }
      values.put(name, value.get());
    }
    if (job.inputs().isEmpty() && job.image() == null) {
      reply.ok(true);
    } else {
      files.stage(assignment, reply);
    }
  }

  @Override
  public Optional<EdgewiseException> objection(String tenant, JobSpec job) {
    return files.objection(tenant, job);
  }

  @Override
  public Outlook transferMicros(String tenant, JobSpec job, String home, NodeProfile worker) {
    return files.transferMicros(tenant, job, home, worker);
  }

  @Override
  public void collect(
      String worker, String tenant, List<JobOutput> outputs, Reply<Boolean> durable) {
    files.collect(worker, tenant, outputs, durable);
  }

  @Override
  public Map<String, String> nearby(String tenant, JobSpec job, String worker) {
    return files.nearby(tenant, job, worker);
  }

  @Override
  public void callEnded(String tenant, JobSpec call) {
    files.callEnded(tenant, call);
  }

  @Override
  public void inherit(String from, List<StoredFile> kept, Reply<Boolean> durable) {
    files.inherit(from, kept, durable);
  }

  @Override
  public void standBy(String home, List<StoredFile> kept, Reply<Boolean> durable) {
    files.standBy(home, kept, durable);
  }
}
