package dev.edgewise.node;

import dev.edgewise.node.calls.Calls;
import dev.edgewise.node.config.NodeConfig;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.fleet.Coordination;
import dev.edgewise.node.fleet.FleetFiles;
import dev.edgewise.node.service.Departure;
import dev.edgewise.node.site.Site;
import dev.edgewise.node.worker.Worker;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A running node. */
public final class Node implements AutoCloseable {
  private static final Duration LAST_WORDS = Duration.ofSeconds(2);
  private static final Duration FAREWELL = Duration.ofMillis(500);

  record Running(
      Site site,
      EventLoop loop,
      Core core,
      Calls calls,
      Departure departure,
      @Nullable FleetPlace fleet) {}

  private final NodeConfig.Timeouts timeouts;
  private final Teardown teardown;
  private final Running running;

  private Node(NodeConfig.Timeouts timeouts, Teardown teardown, Running running) {
    this.timeouts = timeouts;
    this.teardown = teardown;
    this.running = running;
  }

  /**
   * Blocks until the node is ready for jobs. A mistake in what the operator gave is an {@link
   * IllegalArgumentException}, and any other obstacle a {@link StartupException}.
   */
  public static Node start(NodeConfig config, String adminToken) {
    return start(config, adminToken, null);
  }

  /** Starts a node with the duties of a coordinator, which are made once its files are locked. */
  public static Node start(
      NodeConfig config, String adminToken, @Nullable Function<FleetFiles, Coordination> duties) {
    Teardown teardown = new Teardown();
    try {
      return new Node(
          config.timeouts(), teardown, new Assembly(config, adminToken, duties, teardown).start());
    } catch (IOException e) {
      teardown.run();
      throw new StartupException("cannot start in " + config.dataDir() + ": " + e, e);
    } catch (RuntimeException e) {
      teardown.run();
      throw e;
    }
  }

  /** Returns the address of its HTTP API. */
  public String url() {
    return running.core().profile().url();
  }

  public String site() {
    return running.core().profile().site();
  }

  public int bridgePort() {
    return running.core().profile().bridgePort();
  }

  /** Returns what other nodes of the site put in their {@code join}. */
  public String clusterAddress() {
    return running.site().address();
  }

  public boolean isInFleet() {
    return running.fleet() != null;
  }

  /** Returns what other sites dial, if they can. */
  public @Nullable String linkAddress() {
    return running.fleet() == null ? null : running.fleet().linkAddress();
  }

  public @Nullable Integer linkPort() {
    return running.fleet() == null ? null : running.fleet().linkPort();
  }

  /** Completes if this is a cloud machine whose lease has run out. Its owner must then close it. */
  public CompletionStage<Void> leaseOver() {
    return running.fleet() == null ? new CompletableFuture<>() : running.fleet().leaseOver();
  }

  /** Returns its Vert.x, whose event bus is the site's. */
  public Vertx vertx() {
    return running.site().vertx();
  }

  /**
   * Stops in good order. Attempts that have not started go back to their homes, and running ones
   * get the shutdown timeout to finish. This node's own jobs stay in its journal.
   */
  @Override
  public synchronized void close() {
    if (!teardown.isDone()) {
      running.loop().call(this::windDown);
      teardown.run();
    }
  }

  private Future<Void> windDown() {
    Core core = running.core();
    EventLoop loop = running.loop();
    Worker worker = core.worker();
    Calls calls = running.calls();
    core.drain("it is stopping");
    return loop.until(worker::isIdle, timeouts.shutdown())
        .compose(
            idle -> {
              worker.stopAll(run -> true, core.profile().name() + " was stopped while it ran");
              return loop.until(worker::isIdle, timeouts.killAfter().plus(LAST_WORDS));
            })
        .compose(
            idle ->
                loop.until(
                    () -> !worker.holdings().holdsOutcomesFor(home -> !calls.isDown(home)),
                    LAST_WORDS))
        .compose(reported -> sayFarewellIfDrained())
        .andThen(
            done -> {
              core.stop();
              if (running.fleet() != null) {
                running.fleet().links().stop();
              }
            });
  }

  // So that the others drop it from their lists, and do not wait for its return.
  private Future<Void> sayFarewellIfDrained() {
    if (!running.departure().isDone()) {
      return Future.succeededFuture();
    }
    running.core().worker().server().leave();
    return running.loop().until(() -> false, FAREWELL);
  }
}
