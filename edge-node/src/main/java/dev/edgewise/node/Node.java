package dev.edgewise.node;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.node.access.Tokens;
import dev.edgewise.node.bus.BusApi;
import dev.edgewise.node.calls.Calls;
import dev.edgewise.node.calls.Envelope;
import dev.edgewise.node.config.NodeConfig;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.core.Recovered;
import dev.edgewise.node.execution.Handlers;
import dev.edgewise.node.execution.JobLogs;
import dev.edgewise.node.execution.LocalLauncher;
import dev.edgewise.node.http.HttpApi;
import dev.edgewise.node.journal.DataDirectory;
import dev.edgewise.node.journal.Journal;
import dev.edgewise.node.journal.JournalFile;
import dev.edgewise.node.metrics.NodeMetrics;
import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.service.OwnAnswers;
import dev.edgewise.node.service.Services;
import dev.edgewise.node.site.Board;
import dev.edgewise.node.site.Site;
import dev.edgewise.node.site.SiteBus;
import dev.edgewise.node.site.SiteKey;
import dev.edgewise.node.worker.Worker;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.internal.VertxInternal;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running node: the {@link Core} wired to a disk, a site, processes and its clients. */
public final class Node implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Node.class);
  private static final Duration LAST_WORDS = Duration.ofSeconds(2);

  private final NodeConfig config;
  private final Deque<AutoCloseable> opened;
  private final Site site;
  private final EventLoop loop;
  private final Core core;

  /** Blocks until the node is ready for jobs, or throws a {@link StartupException}. */
  public static Node start(NodeConfig config, String adminToken) {
    Deque<AutoCloseable> opened = new ArrayDeque<>();
    try {
      return new Node(config, adminToken, opened);
    } catch (IOException e) {
      closeAll(opened);
      throw new StartupException("cannot start in " + config.dataDir() + ": " + e, e);
    } catch (RuntimeException e) {
      closeAll(opened);
      throw e;
    }
  }

  private Node(NodeConfig config, String adminToken, Deque<AutoCloseable> opened)
      throws IOException {
    this.config = config;
    this.opened = opened;
    Path directory = keep(opened, DataDirectory.lock(config.dataDir())).path();
    Handlers handlers = Handlers.load(config.pluginDir(), config.speed());
    JournalFile file = keep(opened, JournalFile.open(directory));
    JournalFile.Identity identity = file.claim(config.name(), Instant.now());
    Recovered recovered = file.recover();

    site =
        keep(
            opened,
            Site.join(membership(config, identity, SiteKey.derive(adminToken, config.site()))));
    Vertx vertx = site.vertx();
    loop = new EventLoop(((VertxInternal) vertx).createEventLoopContext());
    Doors doors = loop.call(() -> Doors.open(vertx, config));
    HttpApi.Contract contract = HttpApi.Contract.load(vertx);

    Journal journal = new Journal(file, config.retention(), config.limits().minFreeDisk(), loop);
    opened.push(journal::stop);
    JobLogs logs =
        new JobLogs(
            directory.resolve("logs"),
            config.limits().logSize().bytes(),
            config.limits().logsTotal().bytes());
    LocalLauncher launcher =
        keep(
            opened,
            new LocalLauncher(
                new LocalLauncher.Settings(
                    config.name(),
                    identity.store(),
                    directory.resolve("work"),
                    config.timeouts().killAfter()),
                handlers,
                logs,
                loop));
    launcher.endOrphans();

    NodeProfile profile = profile(config, identity, doors, handlers);
    SiteBus bus = site.bus(profile);
    Couriers couriers = new Couriers(loop, bus, config.emulatedLinkDelay());
    Board board = keep(opened, site.board());
    NodeMetrics metrics = new NodeMetrics();
    Core started =
        new Core(
            new Core.Settings(
                profile,
                config.limits().queue(),
                config.timeouts().patience(),
                Policy.named(config.policy()),
                config.fairShare()),
            new Core.Ports(
                loop,
                journal,
                journal,
                (node, frame) ->
                    couriers.send(new Envelope(config.name(), node, new Envelope.Framed(frame))),
                board::publish,
                launcher,
                metrics));
    core = started;
    Calls calls =
        new Calls(
            started,
            loop,
            couriers::send,
            own -> new OwnAnswers(started, loop.context(), journal, logs, own));
    Services services = Services.of(started, loop, calls, new Tokens(adminToken));
    metrics.watch(started);
    Router router = HttpApi.router(loop.context(), contract, services, metrics);

    loop.call(
        () -> {
          started.start(recovered);
          return Future.all(bus.listen(calls::receive), BusApi.serve(vertx.eventBus(), services))
              .onSuccess(ready -> doors.route(router));
        });
    board.start(
        entry ->
            loop.execute(
                () -> {
                  couriers.note(entry.profile());
                  started.peers().learn(entry);
                }));
  }

  /** Returns the address of its HTTP API. */
  public String url() {
    return core.profile().url();
  }

  public int bridgePort() {
    return core.profile().bridgePort();
  }

  /** Returns what other nodes of the site put in their {@code join}. */
  public String clusterAddress() {
    return site.address();
  }

  /** Returns its Vert.x, whose event bus is the site's. */
  public Vertx vertx() {
    return site.vertx();
  }

  /**
   * Stops in good order. Attempts that have not started go back to their homes, and running ones
   * get the shutdown timeout to finish. This node's own jobs stay in its journal.
   */
  @Override
  public synchronized void close() {
    if (opened.isEmpty()) {
      return;
    }
    loop.call(
        () -> {
          core.drain("it is stopping");
          Worker worker = core.worker();
          return loop.until(worker::isIdle, config.timeouts().shutdown())
              .compose(
                  idle -> {
                    worker.stopAll();
                    return loop.until(
                        worker::isIdle, config.timeouts().killAfter().plus(LAST_WORDS));
                  })
              .compose(idle -> loop.until(() -> !worker.holdsOutcomes(), LAST_WORDS))
              .andThen(done -> core.stop());
        });
    closeAll(opened);
  }

  private static Site.Membership membership(
      NodeConfig config, JournalFile.Identity identity, SiteKey key) {
    String host;
    try {
      host = InetAddress.getByName(config.clusterBind()).getHostAddress();
    } catch (UnknownHostException e) {
      throw new StartupException("clusterBind names an unknown host: " + config.clusterBind(), e);
    }
    return new Site.Membership(
        config.name(),
        identity.store(),
        key,
        host,
        requireNonNullElse(config.clusterPort(), NodeConfig.DEFAULT_CLUSTER_PORT),
        config.clusterPort() == null,
        config.busPort(),
        config.join());
  }

  private static NodeProfile profile(
      NodeConfig config, JournalFile.Identity identity, Doors doors, Handlers handlers) {
    Map<String, String> labels = new HashMap<>(config.labels());
    labels.put("node", config.name());
    labels.put("site", config.site());
    return new NodeProfile(
        config.name(),
        config.site(),
        identity.store(),
        identity.incarnation(),
        doors.url(),
        doors.bridgePort(),
        config.slots(),
        config.speed(),
        Map.copyOf(labels),
        config.commands() && LocalLauncher.canRunCommands(),
        handlers.names(),
        config.memory().bytes());
  }

  private static <T extends AutoCloseable> T keep(Deque<AutoCloseable> opened, T part) {
    opened.push(part);
    return part;
  }

  private static void closeAll(Deque<AutoCloseable> opened) {
    while (!opened.isEmpty()) {
      try {
        opened.pop().close();
      } catch (Exception e) {
        LOG.warn("Could not close part of the node: {}", e.toString());
      }
    }
  }
}
