package dev.edgewise.coordinator;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.coordinator.cells.CellGangPlacer;
import dev.edgewise.coordinator.cells.CellsFile;
import dev.edgewise.coordinator.cloud.MachineCommands;
import dev.edgewise.coordinator.cloud.NomadDriver;
import dev.edgewise.coordinator.cloud.Uptimes;
import dev.edgewise.node.core.cloud.CloudBroker;
import dev.edgewise.node.core.cloud.MachineProvider;
import dev.edgewise.node.core.duty.CoordinatorRole;
import dev.edgewise.node.core.gang.GangController;
import dev.edgewise.node.core.gang.GangPlacer;
import dev.edgewise.node.core.gang.SharedGangPlacer;
import dev.edgewise.node.core.port.Duties;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.drivers.JobLogs;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.node.MachineLease;
import dev.edgewise.node.model.node.Rental;
import dev.edgewise.node.server.Coordination;
import dev.edgewise.node.server.Node;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.access.TokenStore;
import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.server.config.NodeSettings;
import dev.edgewise.node.server.feature.Feature;
import dev.edgewise.node.server.http.HttpRoutes;
import dev.edgewise.node.support.Futures;
import dev.edgewise.node.transport.fleet.FleetFiles;
import dev.edgewise.node.transport.fleet.FleetMember;
import dev.edgewise.node.transport.fleet.Membership;
import dev.edgewise.node.transport.fleet.Roster;
import dev.edgewise.node.transport.link.LinkMessage;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.WorkerExecutor;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node that also keeps its fleet's directory, certificates, tokens and job view, or stands by to.
 */
public final class Coordinator implements Coordination {
  private static final Logger LOG = LoggerFactory.getLogger(Coordinator.class);
  private static final int BLOCKING_CALLS = 32;
  private static final Duration CLOCK_PERIOD = Duration.ofSeconds(2);
  private static final Duration DEFAULT_INVITATION = Duration.ofHours(1);
  private static final Duration VIEW_PERIOD = Duration.ofSeconds(5);
  private static final Duration LONGEST_RENEWAL_PERIOD = Duration.ofMinutes(10);

  private record Running(
      FleetMember self, Feature.Parts parts, LiveRegistry registry, CoordinatorRole role) {}

  private final FleetFiles files;
  private final FleetRegistry stored;
  private final JobView view;
  private final NodeConfig config;
  private final Set<String> announcing = new HashSet<>();
  private final CoordinatorSettings settings;
  private @Nullable Running running;

  Coordinator(FleetFiles files, NodeSettings all) {
    this.config = all.node();
    this.settings = all.of(CoordinatorSettings.class);
    this.files = files;
    this.stored =
        new FleetRegistry(
            files,
            config,
            settings.certificateLifetime(),
            settings.cells() != null,
            new ClockSteps(InstantSource.system(), System::nanoTime));
    this.view = new JobView(files.directory().resolveSibling("last-seen"), stored.names());
  }

  /**
   * Starts a coordinator. If its data directory has no fleet, it creates one, or with an invitation
   * joins one as a standby.
   */
  public static Node start(NodeSettings settings, String adminToken) {
    if (settings.node().outboundOnly()) {
      throw new IllegalArgumentException(
          "a coordinator or its standby cannot be outboundOnly: other nodes dial it");
    }
    return Node.start(settings, adminToken, files -> new Coordinator(files, settings));
  }

  @Override
  public Membership ownMembership() {
    return stored.isOwn()
        ? stored.enrolled(config.name())
        : files.membership().read().orElseThrow();
  }

  @Override
  public GangPlacer gangPlacer() {
    Duration reserveAfter = config.gangs().reserveAfter();
    return settings.cells() == null
        ? new SharedGangPlacer(reserveAfter)
        : new CellGangPlacer(CellsFile.read(settings.cells()), reserveAfter);
  }

  @Override
  public void install(Feature.Parts node, HttpRoutes routes) {
    Planners planners = new Planners(settings, node, role());
    planners.serve();
    role().add(planners);
    routes.add(
        "invite",
        Action.ADMINISTER,
        Admin.InvitationRequest.class,
        (request, wanted) ->
            request.reply(
                201,
                request.audited(
                    invite(wanted),
                    made ->
                        AuditAction.NODE_INVITE
                            .on(wanted.site() == null ? "any site" : "site " + wanted.site())
                            .with(
                                (isForStandby(wanted) ? "for a standby, " : "")
                                    + "valid until "
                                    + made.expiresAt()))));
    routes.json(
        "revokeNode",
        Action.ADMINISTER,
        request ->
            request
                .audited(
                    atCoordinator(() -> revoke(request.path("name"))),
                    revoked -> AuditAction.NODE_REVOKE.on(request.path("name")))
                .map(revoked -> node.fleet().directory()));
  }

  @Override
  public CloudBroker.Tiers cloud(FleetMember member, Feature.Parts node, JobLogs logs) {
    LiveRegistry registry = new LiveRegistry(stored, member, node.context(), this::role);
    CoordinatorRole role =
        new CoordinatorRole(
            new CoordinatorRole.Parts(
                node.loop(), node.journal(), node.peers(), node.calls().withReplies(), registry),
            Stream.of(CloudBroker.TOPICS, Planners.TOPICS, Set.of(LiveRegistry.TOPIC.name()))
                .flatMap(Set::stream)
                .collect(Collectors.toSet()),
            Set.of(GangController.TOPIC_NAME),
            node.notes());
    running = new Running(member, node, registry, role);
    WorkerExecutor workers =
        node.context()
            .owner()
            .createSharedWorkerExecutor("edgewise-cloud", BLOCKING_CALLS, 2, TimeUnit.DAYS);
    MachineCommands commands =
        new MachineCommands(workers, config.dataDir().toAbsolutePath().resolve("cloud"));
    return new CloudBroker.Tiers(
        settings.tiers(),
        new Machines(commands),
        loop -> new NomadDriver(loop, workers, logs),
        Uptimes.read(),
        new SecureRandom(),
        role);
  }

  @Override
  public Duties duties() {
    return role();
  }

  @Override
  public Future<?> start(TokenStore tokens, Roster.Contact contact) {
    self().onChange(registry()::rosterChanged);
    role().add(registry());
    tokens.keepIn(edit -> registry().change(own -> own.editTokens(edit)));
    if (!parts().fleet().isCoordinator()
        && self().roster().mayHaveCells() != (settings.cells() != null)) {
      LOG.warn(
          "This standby and its coordinator differ in whether they have cells; give both the same settings");
    }
    repeat(VIEW_PERIOD, () -> view.refresh(parts().peers(), parts().calls(), context()));
    repeat(CLOCK_PERIOD, () -> registry().change(FleetRegistry::renewIfStepped));
    repeat(
        Collections.min(
            List.of(settings.certificateLifetime().dividedBy(10), LONGEST_RENEWAL_PERIOD)),
        () -> registry().change(FleetRegistry::renew).onFailure(LiveRegistry::cannotRenew));
    // With a standby the change waits for a copy, which needs the links that start after this.
    return role().mayAct() && self().roster().standbys().findAny().isEmpty()
        ? registry().change(own -> own.announce(config.name(), contact))
        : Future.succeededFuture();
  }

  @Override
  public Future<LinkMessage.Enrolled> enrol(LinkMessage.Enrol request) {
    if (!role().mayAct()) {
      return Future.failedFuture(new EdgewiseException(503, NOT_ACTING));
    }
    return registry()
        .apply(own -> Refusals.ifMalformed(() -> own.enrol(request)))
        .onSuccess(enrolled -> LOG.info("{} joined the fleet", request.name()));
  }

  @Override
  public void announce(String node, Roster.Contact contact) {
    if (announcing.add(node)) {
      registry()
          .change(own -> own.announce(node, contact))
          .onComplete(done -> announcing.remove(node));
    }
  }

  @Override
  public void reconcile(Roster other) {
    registry().reconcile(other);
  }

  @Override
  public void revoked() {
    role().revoked();
  }

  private Future<Admin.NewInvitation> invite(Admin.InvitationRequest wanted) {
    Duration validFor = requireNonNullElse(wanted.validFor(), DEFAULT_INVITATION);
    return atCoordinator(
        () -> registry().apply(own -> own.invite(wanted.site(), validFor, isForStandby(wanted))));
  }

  private static boolean isForStandby(Admin.InvitationRequest wanted) {
    return Boolean.TRUE.equals(wanted.standby());
  }

  private Future<Void> revoke(String node) {
    return registry()
        .change(own -> own.revoke(node))
        .onSuccess(revoked -> view.forget(node, context()));
  }

  private <T> Future<T> atCoordinator(Supplier<Future<T>> work) {
    if (!parts().fleet().isCoordinator()) {
      throw parts().fleet().onlyAtCoordinator();
    }
    return work.get();
  }

  @Override
  public Queries.Listing lastSeen(String home, JobFilter filter) {
    return view.lastSeen(home, filter);
  }

  /** Passes over the times at which this node may not act as the coordinator. */
  private void repeat(Duration pause, Supplier<Future<?>> duty) {
    parts()
        .loop()
        .after(
            Durations.toMicros(pause),
            () -> {
              Future<?> turn = role().mayAct() ? duty.get() : Future.succeededFuture();
              turn.onComplete(done -> repeat(pause, duty));
            });
  }

  private Running running() {
    return requireNonNull(running, "the coordinator has not started");
  }

  private Feature.Parts parts() {
    return running().parts();
  }

  private Context context() {
    return parts().context();
  }

  private FleetMember self() {
    return running().self();
  }

  private LiveRegistry registry() {
    return running().registry();
  }

  private CoordinatorRole role() {
    return running().role();
  }

  private final class Machines implements MachineProvider {
    private final MachineCommands commands;

    Machines(MachineCommands commands) {
      this.commands = commands;
    }

    @Override
    public void up(Machine machine, MachineLease lease, Reply<Boolean> done) {
      Futures.forward(
          registry()
              .apply(own -> own.invite(machine.name(), machine.tier().joinWithin(), lease))
              .compose(invited -> commands.up(machine, invited.invitation())),
          done);
    }

    @Override
    public void down(Machine machine, Reply<Boolean> done) {
      Futures.forward(commands.down(machine), done);
    }

    @Override
    public void extend(String machine, MachineLease lease, Reply<Boolean> done) {
      Futures.forward(registry().change(own -> own.extend(machine, lease)).map(true), done);
    }

    @Override
    public void revoke(String machine, Reply<Boolean> done) {
      Futures.forward(Coordinator.this.revoke(machine).map(true), done);
    }

    @Override
    public Map<String, Rental> members() {
      return self().roster().members().stream()
          .filter(member -> member.lease() != null)
          .collect(
              Collectors.toMap(
                  Roster.Member::name, member -> requireNonNull(member.lease()).rental()));
    }
  }
}
