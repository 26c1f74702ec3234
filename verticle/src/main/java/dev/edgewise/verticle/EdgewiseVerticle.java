package dev.edgewise.verticle;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobHandler;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.LocalToken;
import dev.edgewise.node.server.Application;
import dev.edgewise.node.server.Node;
import dev.edgewise.node.server.config.ConfigLoader;
import dev.edgewise.node.server.config.NodeSettings;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.shareddata.LocalMap;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Runs a node on the Vert.x that deploys it. Its {@code config()} has the keys of a node's YAML
 * file.
 *
 * <ol>
 *   <li>Deploying completes when the node takes jobs. If it fails, nothing is left running.
 *   <li>The node answers at {@code edgewise.jobs.submit}, {@code .get} and {@code .cancel}. Only
 *       this process can reach those addresses, and it needs no token, so an event-bus bridge of
 *       the application must not let them in.
 *   <li>Undeploying stops the node in good order, and ends its threads. It can be deployed again.
 *   <li>A Vert.x runs one node at a time, since the addresses name none.
 * </ol>
 *
 * <p>With a neighbour, the node runs a private Vert.x and Hazelcast member, apart from any cluster
 * of the application. It logs through SLF4J, which Hazelcast's static loggers may then also use.
 * After it stops, the {@code JobCodecs} stay on the bus, SQLite's and JNA's native libraries stay
 * loaded, and JNA's system properties stay set.
 */
public final class EdgewiseVerticle extends VerticleBase {
  private static final String CLAIMS = "edgewise.verticle";
  private static final String ADDRESSES = "addresses";

  private final List<JobHandler> handlers = new CopyOnWriteArrayList<>();
  private volatile @Nullable String adminToken;
  private volatile @Nullable NodeThread node;

  /** Makes a node that has the built-in handlers and those of its plug-in directory. */
  public EdgewiseVerticle() {}

  /** Adds a handler. Call it before deploying. */
  public EdgewiseVerticle handler(JobHandler handler) {
    handlers.add(requireNonNull(handler, "handler"));
    return this;
  }

  /**
   * Sets the admin token of the node's ports, which is otherwise found as {@code edgewise node}
   * finds it. Call it before deploying.
   */
  public EdgewiseVerticle adminToken(String token) {
    if (token.isBlank()) {
      throw new IllegalArgumentException("the admin token is empty");
    }
    adminToken = token.strip();
    return this;
  }

  /**
   * Returns the address of the node's HTTP API.
   *
   * @throws IllegalStateException unless the verticle is deployed
   */
  public String url() {
    NodeThread current = node;
    String url = current == null ? null : current.url();
    if (url == null) {
      throw new IllegalStateException("the verticle is not deployed");
    }
    return url;
  }

  @Override
  public Future<?> start() {
    byte[] config = Wire.bytes(config());
    Application application = new Application(vertx, handlers);
    LocalMap<String, String> claims = vertx.sharedData().getLocalMap(CLAIMS);
    if (claims.putIfAbsent(ADDRESSES, context.deploymentID()) != null) {
      return Future.failedFuture(
          new IllegalStateException("this Vert.x already runs a node; deploy one instance only"));
    }
    NodeThread started =
        new NodeThread(() -> open(application, config), () -> claims.remove(ADDRESSES));
    node = started;
    // In place of stop(), which Vert.x does not call if it is closed while the node starts.
    ((ContextInternal) context)
        .closeFuture()
        .add(done -> Future.fromCompletionStage(started.stop()).onComplete(done));
    return Future.fromCompletionStage(started.start(), context);
  }

  private Node open(Application application, byte[] config) throws IOException {
    Map<String, String> environment = System.getenv();
    NodeSettings settings = ConfigLoader.loadJson(config, environment);
    String token = adminToken != null ? adminToken : LocalToken.ofNode(environment);
    Node opened = Node.startIn(application, settings, token);
    String deployment = context.deploymentID();
    var unused = opened.leaseOver().thenRun(() -> application.vertx().undeploy(deployment));
    return opened;
  }
}
