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
import dev.edgewise.coordinator.cloud.Tuner;
import dev.edgewise.coordinator.cloud.Uptimes;
import dev.edgewise.coordinator.consolidation.Consolidator;
import dev.edgewise.node.core.cloud.CloudBroker;
import dev.edgewise.node.core.cloud.CloudConfig;
import dev.edgewise.node.core.cloud.MachineProvider;
import dev.edgewise.node.core.gang.GangPlacer;
import dev.edgewise.node.core.gang.SharedGangPlacer;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.drivers.JobLogs;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.node.MachineLease;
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
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node that also keeps its fleet's directory, certificates, tokens and job view. */
public final class Coordinator implements Coordination {
  private static final Logger LOG = LoggerFactory.getLogger(Coordinator.class);
  private static final int BLOCKING_CALLS = 32;
  private static final Duration CLOCK_PERIOD = Duration.ofSeconds(2);
  private static final Duration DEFAULT_INVITATION = Duration.ofHours(1);
  private static final Duration VIEW_PERIOD = Duration.ofSeconds(5);
  private static final Duration LONGEST_RENEWAL_PERIOD = Duration.ofMinutes(10);

  private final FleetRegistry registry;
  private final JobView view;
  private final NodeConfig config;
  private final Set<String> announcing = new HashSet<>();
  private final CoordinatorSettings settings;
  private Feature.@Nullable Parts parts;
  private @Nullable FleetMember self;

  Coordinator(FleetFiles files, NodeSettings all) {
    this.config = all.node();
    this.settings = all.of(CoordinatorSettings.class);
    this.registry =
        new FleetRegistry(
            files,
            config,
            settings.certificateLifetime(),
            settings.cells() != null,
            new ClockSteps(InstantSource.system(), System::nanoTime));
    this.view = new JobView(files.directory().resolveSibling("last-seen"), registry.names());
  }

  /** Starts a coordinator, which creates the fleet if its data directory has none. */
  public static Node start(NodeSettings settings, String adminToken) {
    if (settings.node().invitation() != null || settings.node().outboundOnly()) {
      throw new IllegalArgumentException(
          "a coordinator takes no invitation and cannot be outboundOnly: other nodes join it");
    }
    return Node.start(settings, adminToken, files -> new Coordinator(files, settings));
  }

  @Override
  public Membership ownMembership() {
    return registry.enrolled(config.name());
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
    Tuner tuner = new Tuner(tiers(), node.journal(), node.notes(), node.context());
    node.calls().serve(Queries.ChooseMachine.class, tuner::choose);
    node.calls().serveAtOnce(Queries.TunedRun.class, tuner::learn);
    Optional<Consolidator> consolidator =
        Optional.ofNullable(settings.consolidation())
            .map(
                hosts ->
                    new Consolidator(
                        hosts,
                        node.loop(),
                        node.journal(),
                        node.notes(),
                        node.models(),
                        node.context()));
    Consolidator.serve(
        node.calls(),
        () ->
            consolidator.orElseThrow(
                () ->
                    new EdgewiseException(
                        409, "the coordinator's config has no consolidation.hosts")));
    routes.add(
        "invite",
        Action.ADMINISTER,
        Admin.InvitationRequest.class,
        (request, wanted) ->
            request.reply(
                201,
                request.audited(
                    node.context()
                        .executeBlocking(
                            () ->
                                registry.invite(
                                    wanted.site(),
                                    requireNonNullElse(wanted.validFor(), DEFAULT_INVITATION))),
                    made ->
                        AuditAction.NODE_INVITE
                            .on(wanted.site() == null ? "any site" : "site " + wanted.site())
                            .with("valid until " + made.expiresAt()))));
    routes.json(
        "revokeNode",
        Action.ADMINISTER,
        request ->
            request
                .audited(
                    revoke(request.path("name")),
                    revoked -> AuditAction.NODE_REVOKE.on(request.path("name")))
                .map(revoked -> node.fleet().directory()));
  }

  @Override
  public CloudBroker.Tiers cloud(FleetMember member, Feature.Parts node, JobLogs logs) {
    self = member;
    parts = node;
    WorkerExecutor workers =
        node.context()
            .owner()
            .createSharedWorkerExecutor("edgewise-cloud", BLOCKING_CALLS, 2, TimeUnit.DAYS);
    MachineCommands commands =
        new MachineCommands(workers, config.dataDir().toAbsolutePath().resolve("cloud"));
    return new CloudBroker.Tiers(
        tiers(),
        new Machines(commands),
        new NomadDriver(node.loop(), workers, logs),
        Uptimes.read(),
        new SecureRandom());
  }

  private CloudConfig tiers() {
    return requireNonNullElse(settings.cloud(), CloudConfig.NONE);
  }

  @Override
  public Future<?> start(TokenStore tokens, Roster.Contact contact) {
    FleetMember member = self();
    member.onChange(() -> registry.stayAbove(member.roster().version()));

    repeat(VIEW_PERIOD, () -> view.refresh(parts().peers(), parts().calls(), context()));
    repeat(CLOCK_PERIOD, () -> change(registry::renewIfStepped));
    repeat(
        Collections.min(
            List.of(settings.certificateLifetime().dividedBy(10), LONGEST_RENEWAL_PERIOD)),
        () ->
            change(registry::renew)
                .onFailure(
                    failure -> LOG.warn("Cannot renew certificates: {}", failure.getMessage())));
    return change(() -> registry.announce(member.name(), contact))
        .compose(announced -> tokens.publishTo(grants -> change(() -> registry.setTokens(grants))));
  }

  @Override
  public Future<Membership> enrol(LinkMessage.Enrol request) {
    return context()
        .executeBlocking(() -> Refusals.ifMalformed(() -> registry.enrol(request)))
        .onSuccess(
            enrolled -> {
              LOG.info("{} joined the fleet", request.name());
              self().offer(enrolled.roster(), context());
            });
  }

  @Override
  public void announce(String node, Roster.Contact contact) {
    if (announcing.add(node)) {
      change(() -> registry.announce(node, contact)).onComplete(done -> announcing.remove(node));
    }
  }

  private Future<Void> revoke(String node) {
    return change(() -> registry.revoke(node)).onSuccess(revoked -> view.forget(node, context()));
  }

  @Override
  public Queries.Listing lastSeen(String home, JobFilter filter) {
    return view.lastSeen(home, filter);
  }

  /** Runs a step of the registry off the loop, and puts the roster in force if that changed it. */
  private Future<Void> change(BooleanSupplier step) {
    return context()
        .executeBlocking(
            () ->
                step.getAsBoolean()
                    ? Optional.of(registry.signed())
                    : Optional.<Roster.Signed>empty())
        .onSuccess(changed -> changed.ifPresent(roster -> self().offer(roster, context())))
        .mapEmpty();
  }

  private void repeat(Duration pause, Supplier<Future<?>> duty) {
    parts()
        .loop()
        .after(Durations.toMicros(pause), () -> duty.get().onComplete(done -> repeat(pause, duty)));
  }

  private Feature.Parts parts() {
    return requireNonNull(parts, "the coordinator has not started");
  }

  private Context context() {
    return parts().context();
  }

  private FleetMember self() {
    return requireNonNull(self, "the coordinator has not started");
  }

  private final class Machines implements MachineProvider {
    private final MachineCommands commands;

    Machines(MachineCommands commands) {
      this.commands = commands;
    }

    @Override
    public void up(Machine machine, MachineLease lease, Reply<Boolean> done) {
      Futures.forward(
          context()
              .executeBlocking(
                  () -> registry.invite(machine.name(), machine.tier().joinWithin(), lease))
              .compose(invited -> commands.up(machine, invited.invitation())),
          done);
    }

    @Override
    public void down(Machine machine, Reply<Boolean> done) {
      Futures.forward(commands.down(machine), done);
    }

    @Override
    public void extend(String machine, MachineLease lease, Reply<Boolean> done) {
      Futures.forward(change(() -> registry.extend(machine, lease)).map(true), done);
    }

    @Override
    public void revoke(String machine, Reply<Boolean> done) {
      Futures.forward(Coordinator.this.revoke(machine).map(true), done);
    }

    @Override
    public Set<String> members() {
      return self().roster().members().stream()
          .filter(member -> member.lease() != null)
          .map(Roster.Member::name)
          .collect(Collectors.toSet());
    }
  }
}
