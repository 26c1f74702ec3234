package dev.edgewise.node.server;

import dev.edgewise.node.core.Core;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.server.config.NodeSettings;
import dev.edgewise.node.support.EventLoop;
import dev.edgewise.node.support.StartupException;
import dev.edgewise.node.transport.fleet.FleetFiles;
import dev.edgewise.node.transport.site.Site;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A running node. */
public final class Node implements AutoCloseable {
  record Running(
      NodeProfile profile, Site site, EventLoop loop, Core core, @Nullable FleetConnection fleet) {}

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
  public static Node start(NodeSettings settings, String adminToken) {
    return start(settings, adminToken, null);
  }

  /** Starts a node with the duties of a coordinator, which are made once its files are locked. */
  public static Node start(
      NodeSettings settings,
      String adminToken,
      @Nullable Function<FleetFiles, Coordination> duties) {
    return assemble(settings, adminToken, duties, null);
  }

  /**
   * Starts a node on an application's Vert.x, which it never closes, and serves the plain bus
   * addresses there. Call this and {@link #close} on a thread that is not one of Vert.x's.
   */
  public static Node startIn(Application application, NodeSettings settings, String adminToken) {
    return assemble(settings, adminToken, null, application);
  }

  private static Node assemble(
      NodeSettings settings,
      String adminToken,
      @Nullable Function<FleetFiles, Coordination> duties,
      @Nullable Application application) {
    NodeConfig config = settings.node();
    Teardown teardown = new Teardown();
    try {
      return new Node(
          config.timeouts(),
          teardown,
          new NodeAssembly(settings, adminToken, duties, application, teardown).start());
    } catch (IOException e) {
      teardown.run();
      throw new StartupException("cannot start in " + config.dataDir() + ": " + e, e);
    } catch (RuntimeException | Error e) {
      teardown.run();
      throw e;
    }
  }

  /** Returns the address of its HTTP API. */
  public String url() {
    return running.profile().url();
  }

  public String site() {
    return running.profile().site();
  }

  public int bridgePort() {
    return running.profile().bridgePort();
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

  /** Returns the Vert.x whose event bus is the site's. */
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
      try {
        running.loop().call(this::windDown);
      } finally {
        teardown.run();
      }
    }
  }

  private Future<Void> windDown() {
    return Future.<Void>future(
            done ->
                running.core().shutDown(timeouts.shutdown(), timeouts.killAfter(), done::complete))
        .andThen(
            done -> Optional.ofNullable(running.fleet()).ifPresent(fleet -> fleet.links().stop()));
  }
}
