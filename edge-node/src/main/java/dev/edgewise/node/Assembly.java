package dev.edgewise.node;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.node.access.TokenBook;
import dev.edgewise.node.access.Tokens;
import dev.edgewise.node.barrier.GangWorkers;
import dev.edgewise.node.bus.BusApi;
import dev.edgewise.node.bus.Operations;
import dev.edgewise.node.calls.Calls;
import dev.edgewise.node.calls.ContentQuery;
import dev.edgewise.node.calls.RequestReader;
import dev.edgewise.node.colocation.Colocation;
import dev.edgewise.node.config.Hosts;
import dev.edgewise.node.config.NodeConfig;
import dev.edgewise.node.content.Content;
import dev.edgewise.node.content.Shelves;
import dev.edgewise.node.content.Surroundings;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.core.Recovered;
import dev.edgewise.node.execution.Handlers;
import dev.edgewise.node.execution.JobLogs;
import dev.edgewise.node.execution.LocalLauncher;
import dev.edgewise.node.fleet.Affiliation;
import dev.edgewise.node.fleet.Coordination;
import dev.edgewise.node.fleet.FleetFiles;
import dev.edgewise.node.fleet.FleetMember;
import dev.edgewise.node.fleet.Roster;
import dev.edgewise.node.gang.Seating;
import dev.edgewise.node.gang.SharedSeating;
import dev.edgewise.node.http.HttpApi;
import dev.edgewise.node.journal.DataDirectory;
import dev.edgewise.node.journal.Journal;
import dev.edgewise.node.journal.JournalFile;
import dev.edgewise.node.metrics.NodeMetrics;
import dev.edgewise.node.models.Models;
import dev.edgewise.node.peers.Circle;
import dev.edgewise.node.protocol.AllowList;
import dev.edgewise.node.protocol.BoardEntry;
import dev.edgewise.node.protocol.Launcher;
import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.protocol.Rental;
import dev.edgewise.node.protocol.Seat;
import dev.edgewise.node.service.Administration;
import dev.edgewise.node.service.Departure;
import dev.edgewise.node.service.JobList;
import dev.edgewise.node.service.Jobs;
import dev.edgewise.node.service.LogCopies;
import dev.edgewise.node.service.Nodes;
import dev.edgewise.node.service.OwnAnswers;
import dev.edgewise.node.service.Services;
import dev.edgewise.node.site.Board;
import dev.edgewise.node.site.Site;
import dev.edgewise.node.site.SiteBus;
import dev.edgewise.node.uplink.Permits;
import dev.edgewise.node.uplink.Picos;
import dev.edgewise.node.uplink.Posting;
import dev.edgewise.node.worker.Worker;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.internal.VertxInternal;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Opens the parts of a node in order, and wires the {@link Core} to them. It blocks. */
final class Assembly {
  private final NodeConfig config;
  private final String adminToken;
  private final Teardown teardown;
  private final String clusterHost;
  private final Path directory;
  private final FleetFiles fleetFiles;
  private final Handlers handlers;
  private final JournalFile journalFile;
  private final JournalFile.Identity identity;
  private final JobLogs logs;
  private final @Nullable Coordination coordination;
  private final Affiliation affiliation;
  private final Shelves shelves;
  private final Seating seating;
  private @Nullable Core builtCore;

  /** Takes what is on the disk. Nothing listens yet, so a refusal here disturbs no other node. */
  Assembly(
      NodeConfig config,
      String adminToken,
      @Nullable Function<FleetFiles, Coordination> duties,
      Teardown teardown)
      throws IOException {
    this.config = config;
    this.adminToken = adminToken;
    this.teardown = teardown;
    clusterHost = config.clusterAddress().getHostAddress();
    directory = teardown.keep(DataDirectory.lock(config.dataDir())).path();
    Unpacked.clear(directory);
    handlers = Handlers.load(config.pluginDir(), config.speed());
    journalFile = teardown.keep(JournalFile.open(directory));
    identity = journalFile.claim(config.name(), Instant.now());
    logs =
        new JobLogs(
            directory.resolve("logs"),
            config.limits().logSize().bytes(),
            config.limits().logsTotal().bytes());
    shelves = Shelves.open(directory, config);
    fleetFiles = new FleetFiles(directory);
    coordination = duties == null ? null : duties.apply(fleetFiles);
    if (coordination == null
        && (config.cells() != null || config.cloud() != null || config.consolidation() != null)) {
      throw new IllegalArgumentException(
          "cells, cloud and consolidation are settings of the coordinator; start this node with 'edgewise coordinator'");
    }
    seating =
        coordination == null
            ? new SharedSeating(config.gangs().reserveAfter())
            : coordination.seating();
    affiliation = FleetPlace.affiliate(config, adminToken, fleetFiles, coordination);
  }

  /** Returns when the node takes jobs. */
  Node.Running start() throws IOException {
    Recovered recovered = journalFile.recover();
    Site site = teardown.keep(Site.join(membership()));
    Vertx vertx = site.vertx();
    EventLoop loop = new EventLoop(((VertxInternal) vertx).createEventLoopContext());
    Doors doors = new Doors(config, affiliation, directory);
    loop.call(() -> doors.open(vertx).mapEmpty());
    FleetPlace fleet =
        affiliation instanceof FleetMember member
            ? new FleetPlace(config, member, loop, coordination, site.address())
            : null;

    if (fleet != null) {
      fleet.member().onChange(() -> doors.followAuthority(loop.context()));
    }
    NodeProfile profile = profile(doors);
    SiteBus bus = new SiteBus(vertx.eventBus(), profile);
    Couriers couriers =
        new Couriers(config, loop, affiliation, bus, fleet == null ? null : fleet.links());
    Board<BoardEntry> board = teardown.keep(site.board());
    Board<ContentQuery.Holdings> cacheDirectory = teardown.keep(site.cacheDirectory());
    Journal journal =
        new Journal(journalFile, config.retention(), config.limits().minFreeDisk(), loop);
    teardown.<AutoCloseable>keep(journal::stop);
    NodeMetrics metrics = new NodeMetrics();
    Calls calls = new Calls(profile, () -> core().peers(), loop, couriers::send);
    Content content =
        teardown.keep(
            new Content(
                new Surroundings(profile, loop, loop.context(), calls, this::core),
                shelves,
                execution()));
    Tokens tokens = new Tokens(adminToken, config.limits().requestsPerSecond(), loop);
    GangWorkers gangWorkers =
        new GangWorkers(
            launcher(loop, content),
            profile,
            () -> Optional.ofNullable(doors.authorityPem()),
            tokens,
            calls,
            loop);
    Core core =
        new Core(
            scheduling(profile),
            new Core.Ports(
                loop,
                journal,
                journal,
                journal,
                loop,
                couriers::sendFrame,
                entry -> publish(entry, board, couriers),
                gangWorkers,
                content.freight(),
                new LogCopies(calls, logs, loop.context()),
                metrics));
    builtCore = core;
    metrics.watch(core);
    metrics.watch(shelves);
    Departure departure = new Departure(core, loop, journal, calls, affiliation::trusts);
    Administration admin = administration(tokens, loop, fleet);
    Models models = new Models(journal, recovered.notes(), loop);
    teardown.<AutoCloseable>keep(
        () -> loop.call(() -> Future.succeededFuture().onSuccess(now -> models.flush())));
    metrics.watch(models);
    Board<Posting> permitBoard = teardown.keep(site.permitBoard());
    Permits permits = new Permits(config, loop, journal, recovered.notes(), permitBoard::publish);
    Picos picos = new Picos(models, permits, loop);
    metrics.watch(picos, permits);
    Services services =
        new Services(
            core,
            loop,
            calls,
            new Jobs(core, loop, calls, admin, content),
            new JobList(core, calls, admin),
            new Nodes(core, admin, loop),
            admin,
            content,
            gangWorkers,
            models,
            picos,
            journal,
            logs);
    calls.answerWith(new OwnAnswers(services, loop.context(), journal, departure));
    RequestReader reader = new RequestReader(vertx);
    Router router =
        HttpApi.router(loop.context(), HttpApi.Contract.load(vertx), services, metrics, reader);
    Operations operations = new Operations(services, reader);
    BiConsumer<String, byte[]> inbox =
        (from, bytes) -> couriers.open(from, bytes).ifPresent(calls::receive);

    loop.call(
        () -> {
          if (coordination != null) {
            coordination.recover(services, recovered.notes(), loop.context());
          }
          if (config.colocation().enabled()) {
            colocate(services, site, loop);
          }
          core.start(recovered);
          departure.resume();
          picos.start();
          content.start(cacheDirectory::publish);
          Future<?> trust =
              fleet == null ? useOwnTokens(services.admin()) : fleet.start(services, site, inbox);
          return Future.all(
                  trust,
                  bus.listen(inbox),
                  BusApi.serve(vertx.eventBus(), config.name(), operations))
              .onSuccess(ready -> doors.route(router, operations, tokens));
        });
    board.start(
        entry ->
            loop.execute(
                () -> {
                  if (couriers.seenOnBoard(entry)) {
                    core.peers().learn(entry);
                  }
                }));
    cacheDirectory.start(entry -> loop.execute(() -> content.learn(entry)));
    permitBoard.start(posting -> loop.execute(() -> permits.learn(posting)));
    return new Node.Running(site, loop, core, calls, departure, fleet);
  }

  private void colocate(Services services, Site site, EventLoop loop) {
    Worker worker = services.core().worker();
    Colocation colocation = new Colocation(worker.server().profile());
    Board<Colocation.Shared> readings = teardown.keep(site.readings());
    worker.colocate(colocation);
    colocation.start(
        services.models(),
        loop,
        loop,
        config.colocation().sampleEvery(),
        worker.server()::runningKinds,
        readings::publish);
    readings.start(shared -> loop.execute(() -> colocation.hear(shared)));
  }

  private Core core() {
    return requireNonNull(builtCore);
  }

  private Core.Settings scheduling(NodeProfile profile) {
    return new Core.Settings(
        profile,
        affiliation instanceof FleetMember member ? member.fingerprint() : "none",
        config.limits().queue(),
        config.timeouts().patience(),
        Policy.named(config.policy()),
        config.fairShare(),
        config.caution(),
        coordination == null ? config.peers() : Circle.Size.EVERYONE,
        gangs());
  }

  private void publish(BoardEntry entry, Board<BoardEntry> ownSite, Couriers couriers) {
    ownSite.publish(entry);
    Circle circle = core().peers().circle();
    circle.post(entry, (node, subscribe) -> couriers.postAbroad(node, entry, subscribe));
  }

  private LocalLauncher.Settings execution() {
    return new LocalLauncher.Settings(
        config.name(), identity.store(), directory, config.timeouts().killAfter(), config.runAs());
  }

  private Launcher launcher(EventLoop loop, Content content) {
    LocalLauncher launcher =
        teardown.keep(new LocalLauncher(execution(), handlers, logs, content.workspaces(), loop));
    launcher.endOrphans();
    return launcher;
  }

  private Core.Gangs gangs() {
    InetAddress lan = config.clusterAddress();
    String host = lan.isLoopbackAddress() ? Hosts.forCertificate(config).get(0) : clusterHost;
    return new Core.Gangs(
        affiliation instanceof FleetMember member ? member.roster().coordinator() : null,
        seating,
        config.gangs().pauseAfter(),
        () -> new Seat.Rendezvous(host, GangWorkers.freePort(lan)));
  }

  private Administration administration(Tokens tokens, EventLoop loop, @Nullable FleetPlace fleet) {
    return new Administration(
        tokens,
        new TokenBook(fleetFiles.directory(), loop.context()),
        fleet == null ? null : fleet.member(),
        coordination,
        fleet == null ? Optional::empty : fleet::trouble);
  }

  private static Future<?> useOwnTokens(Administration admin) {
    return admin
        .book()
        .publishTo(
            grants -> {
              admin.tokens().accept(grants);
              return Future.succeededFuture();
            });
  }

  private Site.Membership membership() {
    return new Site.Membership(
        config.name(),
        identity.store(),
        affiliation.siteKey(),
        clusterHost,
        requireNonNullElse(config.clusterPort(), NodeConfig.DEFAULT_CLUSTER_PORT),
        config.clusterPort() == null,
        config.busPort(),
        FleetPlace.neighbours(config, affiliation));
  }

  private NodeProfile profile(Doors doors) {
    Map<String, String> labels = new HashMap<>(config.labels());
    Rental rental =
        affiliation instanceof FleetMember member
            ? member.lease().map(Roster.Lease::rental).orElse(null)
            : null;
    labels.putAll(rental == null ? Map.of() : rental.labels());
    labels.put("node", config.name());
    labels.put("site", affiliation.site());
    return new NodeProfile(
        config.name(),
        affiliation.site(),
        identity.store(),
        identity.incarnation(),
        doors.url(),
        doors.bridgePort(),
        config.slots(),
        config.gpus(),
        config.speed(),
        Map.copyOf(labels),
        config.commands() && LocalLauncher.canRunCommands(),
        handlers.names(),
        config.memory().bytes(),
        config.cache().slots(),
        AllowList.of(config.cache().origins()),
        rental,
        NodeProfile.PROTOCOL);
  }
}
