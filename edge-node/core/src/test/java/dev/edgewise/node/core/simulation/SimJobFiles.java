package dev.edgewise.node.core.simulation;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.StoredFile;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.model.run.Staging;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Pretend transfers, which take time and may have to be tried again. */
public final class SimJobFiles implements JobFiles {
  public static final JobInput INPUT = JobInput.uploaded("in", "0".repeat(64));
  static final String NO_ROOM = "no room";

  private final SimFleet fleet;
  private final SimNode node;
  private final Map<RunId, Loop.Alarm> staging = new HashMap<>();
  private final Set<RunId> staged = new HashSet<>();

  SimJobFiles(SimFleet fleet, SimNode node) {
    this.fleet = fleet;
    this.node = node;
  }

  int holders() {
    return staging.size() + staged.size();
  }

  void take(Assignment assignment) {
    if (Staging.isNeeded(assignment.spec()) && !staged.remove(assignment.run())) {
      throw new AssertionError("an attempt started without its inputs: " + assignment);
    }
  }

  @Override
  public Optional<EdgewiseException> objection(String tenant, JobSpec job) {
    return Optional.empty();
  }

  @Override
  public Map<String, String> nearby(String tenant, JobSpec job, String worker) {
    return Map.of();
  }

  @Override
  public void callEnded(String tenant, JobSpec call) {}

  @Override
  public void inherit(String from, List<StoredFile> files, Reply<Boolean> durable) {
    List<String> digests = files.stream().map(StoredFile::sha256).toList();
    if (!digests.isEmpty() && node.collected.containsAll(digests)) {
      node.loop.later(() -> durable.ok(true));
      return;
    }
    SimNode source = fleet.node(from);
    transfer(
        from,
        durable.mapping(
            done -> {
              digests.stream()
                  .filter(
                      digest -> digest.equals(INPUT.sha256()) || source.collected.contains(digest))
                  .forEach(node.collected::add);
              return true;
            }));
  }

  @Override
  public void standBy(String home, List<StoredFile> files, Reply<Boolean> durable) {
    inherit(home, files, durable);
  }

  @Override
  public Outlook transferMicros(String tenant, JobSpec job, String home, NodeProfile worker) {
    return Outlook.assumed((double) fleet.node(worker.name()).settings.transferMicros);
  }

  @Override
  public void stage(Assignment assignment, Reply<Boolean> reply) {
    RunId run = assignment.run();
    staging.put(
        run,
        transfer(
            assignment.successor() == null ? run.home() : assignment.home(),
            Reply.of(
                done -> {
                  staging.remove(run);
                  staged.add(run);
                  reply.ok(true);
                },
                refusal -> {
                  staging.remove(run);
                  reply.refuse(refusal);
                })));
  }

  @Override
  public void discard(Assignment assignment) {
    Optional.ofNullable(staging.remove(assignment.run())).ifPresent(Loop.Alarm::cancel);
    staged.remove(assignment.run());
  }

  @Override
  public void collect(String worker, String tenant, List<JobOutput> outputs, Reply<Boolean> reply) {
    transfer(
        worker,
        reply.after(
            (Boolean done) -> {
              if (node.settings.roomForOutputs) {
                outputs.forEach(output -> node.collected.add(output.sha256()));
                reply.ok(true);
              } else {
                reply.refuse(new EdgewiseException(429, NO_ROOM));
              }
            }));
  }

  private Loop.Alarm transfer(String from, Reply<Boolean> reply) {
    return node.loop.after(
        node.settings.transferMicros,
        () -> {
          if (fleet.node(from).isUp()
              && fleet.random.nextDouble() >= node.settings.transferFailureRate) {
            reply.ok(true);
          } else {
            reply.refuse(new EdgewiseException(503, from + " is out of reach"));
          }
        });
  }
}
