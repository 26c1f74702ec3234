package dev.edgewise.node.server;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.node.content.Content;
import dev.edgewise.node.content.ContentQuery;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.core.copies.CopiedJournal;
import dev.edgewise.node.core.gang.GangPlacer;
import dev.edgewise.node.core.gang.SharedGangPlacer;
import dev.edgewise.node.core.learning.Footprints;
import dev.edgewise.node.core.learning.Models;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.PeerSampler;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Duties;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.Sealer;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.journal.Recovered;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.node.MachineLease;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.node.Protocol;
import dev.edgewise.node.model.node.Rental;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.GangPosition;
import dev.edgewise.node.server.access.TokenStore;
import dev.edgewise.node.server.access.Tokens;
import dev.edgewise.node.server.audit.AuditTrail;
import dev.edgewise.node.server.barrier.BarrierQuery;
import dev.edgewise.node.server.barrier.Barriers;
import dev.edgewise.node.server.barrier.GangWorkers;
import dev.edgewise.node.server.bus.BusApi;
import dev.edgewise.node.server.bus.LocalAddresses;
import dev.edgewise.node.server.colocation.Colocation;
import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.server.config.NodeSettings;
import dev.edgewise.node.server.feature.Feature;
import dev.edgewise.node.server.http.HttpApi;
import dev.edgewise.node.server.metrics.NodeMetrics;
import dev.edgewise.node.server.service.FleetService;
import dev.edgewise.node.server.service.LogCopies;
import dev.edgewise.node.server.service.LogHandover;
import dev.edgewise.node.server.service.RequestReader;
import dev.edgewise.node.store.AuditFile;
import dev.edgewise.node.store.Backup;
import dev.edgewise.node.store.SqliteJournal;
import dev.edgewise.node.support.Calls;
import dev.edgewise.node.support.EventLoop;
import dev.edgewise.node.support.Hosts;
import dev.edgewise.node.support.LoopHandoff;
import dev.edgewise.node.transport.PeerTransport;
import dev.edgewise.node.transport.fleet.FleetFiles;
import dev.edgewise.node.transport.fleet.FleetMember;
import dev.edgewise.node.transport.fleet.NodeIdentity;
import dev.edgewise.node.transport.site.Board;
import dev.edgewise.node.transport.site.Site;
import dev.edgewise.node.transport.site.SiteBus;
import dev.edgewise.node.transport.trust.SecretsKey;
import io.vertx.core.Future;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.internal.VertxInternal;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens the parts of a node in order, and wires the {@link Core} to them. It blocks. */
final class NodeAssembly {
  private final NodeSettings settings;
  private final NodeConfig config;
  private final Teardown teardown;
  private final NodeDisk disk;
  private final Execution execution;
  private final @Nullable Coordination coordination;
  private final GangPlacer gangPlacer;
  private final NodeIdentity identity;
  private final Recovered recovered;
  private final Site site;
  private final @Nullable Application application;
  private final EventLoop loop;
  private final LoopHandoff toSite;
  private final ClientListeners listeners;
  private final @Nullable FleetConnection fleet;
  private final PeerTransport transport;
  private final CopiedJournal journal;
  private final Peers peers;
  private final PeerCalls peerCalls;
  private final Calls calls;
  private final Tokens tokens;
  private final Sealer sealer;
  private final AuditTrail audit;
  private final NodeMetrics metrics = new NodeMetrics();

  /** Opens what the core and the API both rest on: the disk, the site, the ports and the peers. */
  NodeAssembly(
      NodeSettings settings,
      String adminToken,
      @Nullable Function<FleetFiles, Coordination> duties,
      @Nullable Application application,
      Teardown teardown)
      throws IOException {
    this.settings = settings;
    this.config = settings.node();
    this.application = application;
    this.teardown = teardown;
    String clusterHost = config.clusterAddress().getHostAddress();
    if (duties == null) {
      settings.features().forEach(NodeSettings.Section::checkForMember);
    }
    disk =
        NodeDisk.open(config, application == null ? List.of() : application.handlers(), teardown);
    execution = new Execution(settings, disk, teardown);
    coordination = duties == null ? null : duties.apply(disk.fleet());
    gangPlacer =
        coordination == null
            ? new SharedGangPlacer(config.gangs().reserveAfter())
            : coordination.gangPlacer();
    identity = NodeIdentities.open(config, adminToken, disk.fleet(), coordination);
    recovered = disk.journal().recover();
    sealer = SecretsKey.in(disk.directory().resolve(Backup.SECRETS_KEY));

    site = teardown.keep(Site.join(siteSettings(clusterHost)));
    EventLoop siteLoop = new EventLoop(((VertxInternal) site.vertx()).createEventLoopContext());
    // The site's bus has its own members and certificates, so it cannot be an application's.
    loop =
        application == null
            ? siteLoop
            : teardown.keep(new BorrowedLoop(application.vertx())).loop();
    toSite = application == null ? LoopHandoff.NONE : new LoopHandoff(siteLoop, loop);
    listeners = new ClientListeners(config, identity, disk.directory());
    if (application != null) {
      listeners.checkPortsAreFree();
    }
    loop.call(() -> listeners.open(loop.context().owner()).mapEmpty());
    fleet =
        identity instanceof FleetMember member
            ? new FleetConnection(config, member, loop, coordination, site.address())
            : null;
    NodeProfile profile = profile();
    SiteBus bus = new SiteBus(site.vertx().eventBus(), toSite, SiteBus.Address.of(profile));
    transport =
        new PeerTransport(
            config.emulatedLinkDelay(), loop, identity, bus, fleet == null ? null : fleet.links());
    loop.call(transport::listen);

    SqliteJournal file =
        new SqliteJournal(disk.journal(), config.retention(), config.limits().minFreeDisk(), loop);
    teardown.<AutoCloseable>keep(file::stop);
    journal = new CopiedJournal(file);
    peers =
        new Peers(
            profile,
            loop,
            transport,
            journal,
            config.caution(),
            coordination == null ? config.peers() : PeerSampler.Size.EVERYONE);
    peerCalls = new PeerCalls(peers, loop, transport);
    calls = new Calls(peerCalls);
    tokens = new Tokens(adminToken, config.limits().requestsPerSecond(), loop);
    AuditFile auditFile = new AuditFile(disk.directory(), AuditFile.Limits.USUAL, loop);
    teardown.<AutoCloseable>keep(auditFile::stop);
    audit = new AuditTrail(profile, loop, auditFile, calls);
  }

  /** Returns when the node takes jobs. */
  Node.Running start() throws IOException {
    Content content =
        teardown.keep(new Content(peers, calls, loop, loop.context(), disk.content()));
    Execution.Started local = execution.start(content::keepOutput, loop, tokens);
    GangWorkers gangWorkers =
        new GangWorkers(
            local.driver(),
            peers.self(),
            () -> Optional.ofNullable(listeners.authorityPem()),
            tokens,
            calls,
            loop);
    gangWorkers.recover(Map.of());
    Models models = new Models(journal, recovered.notes(), loop);
    teardown.<AutoCloseable>keep(() -> loop.run(models::flush));

    TokenStore issued = new TokenStore(disk.fleet().directory(), loop.context());
    FleetService fleetService =
        new FleetService(
            fleet == null ? null : fleet.member(),
            fleet == null ? Optional::empty : fleet::trouble,
            this::outdatedNodes);
    Feature.Parts parts =
        new Feature.Parts(
            loop, loop.context(), journal, recovered.notes(), peers, calls, models, fleetService);
    JobFiles files = content.jobFiles(local.directories());
    Core core = core(parts, gangWorkers, files, local);
    metrics.watch(core);
    metrics.watch(disk.content());
    metrics.watch(models);
    metrics.watch(peers);
    // Made on the loop, so that its thread ends with the loop.
    RequestReader reader =
        loop.call(() -> Future.succeededFuture(new RequestReader(loop.context().owner())));
    ClientApi api = new ClientApi(parts, core, tokens, audit, reader, gangWorkers, coordination);
    api.addJobRoutes(content, files);
    api.addNodeRoutes(issued, disk.content(), metrics, config.fairness());
    Feature.Registry registry =
        new Feature.Registry(api.routes(), api.bus(), metrics, this::board, sockets());
    loop.run(() -> installFeatures(core, parts, registry));
    // Parsing the contract holds an event loop for long, which must not be an application's.
    Router router = api.router(HttpApi.Contract.load(site.vertx()));

    loop.call(
        () -> {
          core.start(recovered);
          content.start(
              board("cache", ContentQuery.Holdings.class, content::learn), core::objectsInUse);
          return Future.all(
                  connect(core, issued),
                  BusApi.serve(site.vertx().eventBus(), toSite, config.name(), api.bus()))
              .onSuccess(ready -> listeners.serve(router, api.bus(), tokens));
        });
    if (application != null) {
      EventBus bus = application.vertx().eventBus();
      LocalAddresses addresses = new LocalAddresses();
      teardown.<AutoCloseable>keep(() -> loop.call(() -> addresses.close().mapEmpty()));
      loop.call(() -> addresses.serve(bus, api.bus()).mapEmpty());
    }
    return new Node.Running(peers.self(), site, loop, core, fleet);
  }

  private Core core(
      Feature.Parts parts, Driver<Assignment> driver, JobFiles files, Execution.Started local) {
    InetAddress lan = config.clusterAddress();
    String gangHost =
        lan.isLoopbackAddress() ? config.certificateHosts().get(0) : lan.getHostAddress();
    LogCopies logs = new LogCopies(calls, disk.logs(), loop.context());
    Core core =
        new Core(
            new Core.Settings(
                fleet == null ? "none" : fleet.member().fingerprint(),
                () -> Optional.ofNullable(fleet).map(own -> own.member().roster().coordinator()),
                config.limits().queue(),
                config.tenantLimits(),
                config.timeouts().silence(),
                config.copying(),
                Policy.named(config.policy()),
                config.fairShare(),
                config.caution(),
                gangPlacer,
                config.gangs().pauseAfter(),
                config.warmMemory().bytes(),
                coordination == null
                    ? null
                    : coordination.cloud((FleetMember) identity, parts, disk.logs())),
            new Core.Ports(
                loop,
                journal,
                loop,
                board("load", BoardEntry.class, this::learn),
                identity::trusts,
                () -> fleet != null && fleet.member().roster().mayHaveCells(),
                driver,
                local.instances(),
                () -> new GangPosition.Rendezvous(gangHost, GangWorkers.freePort(lan)),
                files,
                local.images(),
                logs,
                sealer,
                List.of(audit, new LogHandover(peers, calls, disk.logs(), loop.context())),
                coordination == null ? Duties.NONE : coordination.duties(),
                metrics),
            peers,
            peerCalls);
    Barriers barriers = new Barriers(loop, core::holds);
    calls.serve(BarrierQuery.Arrive.class, barriers::arrive);
    calls.serveAtOnce(BarrierQuery.WorkerEnded.class, barriers::workerEnded);
    calls.serve(Queries.ReadLog.class, query -> logs.read(query, core.awaitsStart(query.run())));
    return core;
  }

  private void learn(BoardEntry entry) {
    if (transport.seenOnBoard(entry)) {
      peers.learn(entry);
    }
  }

  private Feature.Sockets sockets() {
    return new Feature.Sockets(
        Hosts.resolve("bind", config.bind()),
        listeners.authorityPem() == null ? null : identity.serverCertificate(),
        tokens,
        config.clusterAddress(),
        identity.siteKey(),
        teardown::keep);
  }

  private void installFeatures(Core core, Feature.Parts parts, Feature.Registry registry) {
    settings.features().forEach(feature -> feature.install(parts, registry));
    if (coordination != null) {
      coordination.install(parts, registry.routes());
    }
    if (config.colocation().enabled()) {
      Colocation colocation = new Colocation(peers.self());
      Footprints footprints = new Footprints(Runtime.getRuntime().availableProcessors());
      footprints.join(parts.models());
      core.colocate(footprints, colocation);
      colocation.start(
          parts.models(),
          loop,
          loop,
          config.colocation().sampleEvery(),
          core::runningKinds,
          board("readings", Colocation.Shared.class, colocation::hear));
    }
  }

  /** Begins to take envelopes, and puts the issued tokens in force. */
  private Future<?> connect(Core core, TokenStore issued) {
    transport.start(core::receive);
    if (fleet == null) {
      issued.publishTo(tokens::accept);
      return Future.succeededFuture();
    }
    fleet.member().onChange(() -> listeners.followAuthority(loop.context()));
    return fleet.start(core, peers.sampler(), site, tokens, issued, transport::deliver);
  }

  private Stream<String> outdatedNodes() {
    return Stream.concat(
        site.outdatedNodes(), fleet == null ? Stream.empty() : fleet.links().outdatedNodes());
  }

  /**
   * Returns what publishes this node's entry. The reader gets nothing until the first is published.
   */
  private <T> Consumer<T> board(String kind, Class<T> type, Consumer<T> reader) {
    Board<T> board = teardown.keep(site.board(kind, type));
    board.start(entry -> loop.execute(() -> reader.accept(entry)));
    return board::publish;
  }

  private Site.Settings siteSettings(String host) {
    return new Site.Settings(
        config.name(),
        disk.journalId().store(),
        identity.siteKey(),
        host,
        requireNonNullElse(config.clusterPort(), NodeConfig.DEFAULT_CLUSTER_PORT),
        config.clusterPort() == null,
        config.busPort(),
        FleetConnection.neighbours(config, identity));
  }

  private NodeProfile profile() {
    Map<String, String> labels = new HashMap<>(config.labels());
    Rental rental =
        identity instanceof FleetMember member
            ? member.lease().map(MachineLease::rental).orElse(null)
            : null;
    labels.putAll(rental == null ? Map.of() : rental.labels());
    labels.put("node", config.name());
    labels.put("site", identity.site());
    return new NodeProfile(
        config.name(),
        identity.site(),
        disk.journalId().store(),
        disk.journalId().incarnation(),
        listeners.url(),
        listeners.bridgePort(),
        config.slots(),
        config.gpus(),
        config.speed(),
        Map.copyOf(labels),
        execution.runsCommands(),
        disk.handlers().names(),
        config.memory().bytes(),
        config.cache().slots(),
        config.cache().allowList(),
        rental,
        Protocol.CURRENT,
        execution.containment());
  }
}
