package dev.edgewise.node.server.barrier;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Superstep;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Driver.Ending;
import dev.edgewise.node.core.port.Driver.Exited;
import dev.edgewise.node.core.port.Driver.Listener;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.GangPosition;
import dev.edgewise.node.model.run.ResourceUsage;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.model.run.RunLocation;
import dev.edgewise.node.server.access.Tokens;
import dev.edgewise.node.support.Calls;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Launches the workers of gangs with their variables and a token, and takes them to the barrier.
 */
public final class GangWorkers implements Driver<Assignment> {
  private static final long RETRY_MICROS = 200_000;
  private static final int MAX_WAITS_PER_WORKER = 64;

  private static final class Running {
    final GangPosition position;
    final int worldSize;
    int waits;
    boolean ended;

    Running(GangPosition position, int worldSize) {
      this.position = position;
      this.worldSize = worldSize;
    }
  }

  private final Driver<Assignment> driver;
  private final NodeProfile node;
  private final Supplier<Optional<String>> authority;
  private final Tokens tokens;
  private final Calls calls;
  private final Loop loop;
  private final Map<RunId, Running> running = new HashMap<>();

  /** The authority is in PEM form, and absent unless the node serves HTTPS. */
  public GangWorkers(
      Driver<Assignment> driver,
      NodeProfile node,
      Supplier<Optional<String>> authority,
      Tokens tokens,
      Calls calls,
      Loop loop) {
    this.driver = driver;
    this.node = node;
    this.authority = authority;
    this.tokens = tokens;
    this.calls = calls;
    this.loop = loop;
  }

  /** Returns a port that is free now. */
  public static int freePort(InetAddress address) {
    try (ServerSocket probe = new ServerSocket(0, 1, address)) {
      return probe.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Task start(Assignment assignment, Listener listener) {
    GangPosition position = assignment.position();
    if (position == null) {
      return driver.start(assignment, listener);
    }
    Running worker = new Running(position, assignment.spec().worldSize());
    running.put(assignment.run(), worker);
    String token = tokens.issueForBarrier(assignment.run());
    JobSpec.Builder job = assignment.spec().toBuilder();
    variables(assignment, position, token).forEach(job::env);
    return driver.start(
        new Assignment(
            assignment.run(), assignment.tenant(), job.build(), assignment.attempt(), position),
        new Listener() {
          @Override
          public void paused() {
            listener.paused();
          }

          @Override
          public void exited() {
            listener.exited();
          }

          @Override
          public void used(ResourceUsage usage) {
            listener.used(usage);
          }

          @Override
          public void ended(Ending ending) {
            worker.ended = true;
            running.remove(assignment.run());
            tokens.withdraw(token);
            // After a failure the whole gang is stopped, and the others must not fail first.
            if ((ending instanceof Produced produced ? produced.ending() : ending)
                .equals(new Exited(0))) {
              calls.ask(
                  position.leader().node(),
                  new BarrierQuery.WorkerEnded(position.leader().id(), position.rank()));
            }
            listener.ended(ending);
          }
        });
  }

  @Override
  public Map<Assignment, Task> recover(Map<Assignment, Listener> survivors) {
    return driver.recover(survivors);
  }

  /** Completes when every worker of the run's gang has reached the step. */
  public Future<Superstep.Passed> await(RunId run, Superstep step) {
    Running worker = running.get(run);
    if (worker == null) {
      throw ended();
    }
    if (worker.waits >= MAX_WAITS_PER_WORKER) {
      throw new EdgewiseException(
          429, "a worker may wait at the barrier " + MAX_WAITS_PER_WORKER + " times at once");
    }
    worker.waits++;
    return Future.<Superstep.Passed>future(passed -> ask(worker, step, passed))
        .andThen(over -> worker.waits--);
  }

  private void ask(Running worker, Superstep step, Promise<Superstep.Passed> passed) {
    if (worker.ended) {
      passed.fail(ended());
      return;
    }
    RunLocation leader = worker.position.leader();
    calls
        .ask(
            leader.node(),
            new BarrierQuery.Arrive(leader.id(), worker.position.rank(), worker.worldSize, step))
        .onComplete(
            answer -> {
              if (answer.succeeded() && !answer.result().values().isEmpty()) {
                passed.complete(new Superstep.Passed(step.step(), answer.result().values()));
              } else if (answer.failed() && !Refusals.of(answer.cause()).isRetryable()) {
                passed.fail(answer.cause());
              } else {
                loop.after(answer.failed() ? RETRY_MICROS : 0, () -> ask(worker, step, passed));
              }
            });
  }

  private Map<String, String> variables(
      Assignment assignment, GangPosition position, String token) {
    JobSpec job = assignment.spec();
    GangPosition.Rendezvous master = requireNonNull(position.master());
    Map<String, String> variables = new HashMap<>();
    Map.of(
            "RANK",
            position.rank(),
            "WORLD_SIZE",
            job.worldSize(),
            "LOCAL_RANK",
            position.localRank(),
            "LOCAL_WORLD_SIZE",
            position.localWorldSize(job),
            "GROUP_RANK",
            position.nodeRank(),
            "MASTER_PORT",
            master.port(),
            "EDGEWISE_BRIDGE_PORT",
            node.bridgePort())
        .forEach((name, number) -> variables.put(name, number.toString()));
    variables.put("MASTER_ADDR", master.host());
    variables.put("EDGEWISE_BARRIER_URL", node.url() + "/v1/barrier");
    variables.put("EDGEWISE_BARRIER_TOKEN", token);
    authority.get().ifPresent(pem -> variables.put("EDGEWISE_BARRIER_CA", pem));
    return variables;
  }

  private static EdgewiseException ended() {
    return new EdgewiseException(409, "the worker has ended");
  }
}
