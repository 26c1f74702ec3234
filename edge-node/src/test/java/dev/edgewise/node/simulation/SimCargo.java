package dev.edgewise.node.simulation;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.protocol.Cargo;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.protocol.Order;
import dev.edgewise.node.protocol.Reply;
import dev.edgewise.node.protocol.RunId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Pretend transfers, which take time and may have to be tried again. */
public final class SimCargo implements Cargo {
  public static final JobInput INPUT = JobInput.uploaded("in", "0".repeat(64));
  static final String NO_ROOM = "no room";

  private final SimFleet fleet;
  private final SimNode node;
  private final Map<RunId, Loop.Alarm> staging = new HashMap<>();
  private final Set<RunId> staged = new HashSet<>();

  SimCargo(SimFleet fleet, SimNode node) {
    this.fleet = fleet;
    this.node = node;
  }

  int holders() {
    return staging.size() + staged.size();
  }

  void take(Order order) {
    if (!order.spec().inputs().isEmpty() && !staged.remove(order.run())) {
      throw new AssertionError("an attempt started without its inputs: " + order);
    }
  }

  @Override
  public Outlook transferMicros(String tenant, JobSpec job, String home, NodeProfile worker) {
    return Outlook.assumed((double) fleet.node(worker.name()).settings.transferMicros);
  }

  @Override
  public void stage(Order order, Reply<Boolean> reply) {
    RunId run = order.run();
    staging.put(
        run,
        transfer(
            run.home(),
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
  public void discard(Order order) {
    Optional.ofNullable(staging.remove(order.run())).ifPresent(Loop.Alarm::cancel);
    staged.remove(order.run());
  }

  @Override
  public void collect(String worker, String tenant, List<JobOutput> outputs, Reply<Boolean> reply) {
    transfer(
        worker,
        reply.after(
            (Boolean done) -> {
              if (node.settings.roomForOutputs) {
                node.collected.addAll(outputs);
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
