package dev.edgewise.node.barrier;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Superstep;
import dev.edgewise.node.access.Tokens;
import dev.edgewise.node.calls.Calls;
import dev.edgewise.node.calls.GangQuery;
import dev.edgewise.node.calls.Refusals;
import dev.edgewise.node.protocol.Launcher;
import dev.edgewise.node.protocol.Launcher.Ending;
import dev.edgewise.node.protocol.Launcher.Exited;
import dev.edgewise.node.protocol.Launcher.Listener;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.protocol.Order;
import dev.edgewise.node.protocol.RunAt;
import dev.edgewise.node.protocol.RunId;
import dev.edgewise.node.protocol.Seat;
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
import java.util.stream.Collectors;

/**
 * Launches the workers of gangs with their variables and a token, and takes them to the barrier.
 */
public final class GangWorkers implements Launcher {
  private static final long RETRY_MICROS = 200_000;
  private static final int MAX_WAITS_PER_WORKER = 64;

  private static final class Running {
    final Seat seat;
    final int worldSize;
    int waits;
    boolean ended;

    Running(Seat seat, int worldSize) {
      this.seat = seat;
      this.worldSize = worldSize;
    }
  }

  private final Launcher launcher;
  private final NodeProfile node;
  private final Supplier<Optional<String>> authority;
  private final Tokens tokens;
  private final Calls calls;
  private final Loop loop;
  private final Map<RunId, Running> running = new HashMap<>();

  /** The authority is in PEM form, and absent unless the node serves HTTPS. */
  public GangWorkers(
      Launcher launcher,
      NodeProfile node,
      Supplier<Optional<String>> authority,
      Tokens tokens,
      Calls calls,
      Loop loop) {
    this.launcher = launcher;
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
  public Execution start(Order order, Listener listener) {
    Seat seat = order.seat();
    if (seat == null) {
      return launcher.start(order, listener);
    }
    Running worker = new Running(seat, order.spec().worldSize());
    running.put(order.run(), worker);
    String token = tokens.issueForBarrier(order.run());
    JobSpec.Builder job = order.spec().toBuilder();
    variables(order, seat, token).forEach(job::env);
    return launcher.start(
        new Order(order.run(), order.tenant(), job.build(), order.attempt(), seat),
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
          public void ended(Ending ending) {
            worker.ended = true;
            running.remove(order.run());
            tokens.withdraw(token);
            // After a failure the whole gang is stopped, and the others must not fail first.
            if ((ending instanceof Produced produced ? produced.ending() : ending)
                .equals(new Exited(0))) {
              calls.ask(
                  seat.leader().node(), new GangQuery.WorkerEnded(seat.leader().id(), seat.rank()));
            }
            listener.ended(ending);
          }
        });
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
    RunAt leader = worker.seat.leader();
    calls
        .ask(
            leader.node(),
            new GangQuery.Arrive(leader.id(), worker.seat.rank(), worker.worldSize, step))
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

  private Map<String, String> variables(Order order, Seat seat, String token) {
    JobSpec job = order.spec();
    Seat.Rendezvous master = requireNonNull(seat.master());
    Map<String, String> variables = new HashMap<>();
    Map.of(
            "RANK",
            seat.rank(),
            "WORLD_SIZE",
            job.worldSize(),
            "LOCAL_RANK",
            seat.localRank(),
            "LOCAL_WORLD_SIZE",
            seat.nodeDevices().size() / job.devicesEach(),
            "GROUP_RANK",
            seat.nodeRank(),
            "MASTER_PORT",
            master.port(),
            "EDGEWISE_BRIDGE_PORT",
            node.bridgePort())
        .forEach((name, number) -> variables.put(name, number.toString()));
    variables.put("MASTER_ADDR", master.host());
    // All of the gang's on this node, since programs written for torchrun pick theirs by
    // LOCAL_RANK.
    variables.put(
        "CUDA_VISIBLE_DEVICES",
        node.gpus().isEmpty()
            ? ""
            : seat.nodeDevices().stream().map(String::valueOf).collect(Collectors.joining(",")));
    variables.put("EDGEWISE_BARRIER_URL", node.url() + "/v1/barrier");
    variables.put("EDGEWISE_BARRIER_TOKEN", token);
    authority.get().ifPresent(pem -> variables.put("EDGEWISE_BARRIER_CA", pem));
    return variables;
  }

  private static EdgewiseException ended() {
    return new EdgewiseException(409, "the worker has ended");
  }
}
