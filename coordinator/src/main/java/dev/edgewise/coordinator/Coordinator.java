package dev.edgewise.coordinator;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.hived.Usage;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.coordinator.cells.CellSeating;
import dev.edgewise.coordinator.cells.CellsFile;
import dev.edgewise.coordinator.cloud.Cloud;
import dev.edgewise.coordinator.cloud.Enlister;
import dev.edgewise.coordinator.cloud.Tuner;
import dev.edgewise.coordinator.consolidation.Consolidator;
import dev.edgewise.node.Node;
import dev.edgewise.node.calls.FleetQuery;
import dev.edgewise.node.calls.Query;
import dev.edgewise.node.calls.Refusals;
import dev.edgewise.node.config.CloudConfig;
import dev.edgewise.node.config.NodeConfig;
import dev.edgewise.node.fleet.Coordination;
import dev.edgewise.node.fleet.Enrolled;
import dev.edgewise.node.fleet.FleetFiles;
import dev.edgewise.node.fleet.FleetMember;
import dev.edgewise.node.fleet.Roster;
import dev.edgewise.node.gang.Seating;
import dev.edgewise.node.gang.SharedSeating;
import dev.edgewise.node.journal.JobFilter;
import dev.edgewise.node.link.LinkMessage;
import dev.edgewise.node.protocol.Notes;
import dev.edgewise.node.service.Services;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node that also keeps its fleet's directory, certificates, tokens and job view. */
public final class Coordinator implements Coordination {
  private static final Logger LOG = LoggerFactory.getLogger(Coordinator.class);
  private static final Duration CLOCK_PERIOD = Duration.ofSeconds(2);
  private static final Duration VIEW_PERIOD = Duration.ofSeconds(5);
  private static final Duration LONGEST_RENEWAL_PERIOD = Duration.ofMinutes(10);

  /** Set once the node runs. */
  private record Running(Services services, FleetMember self, Context context) {}

  private final Registry registry;
  private final JobView view;
  private final NodeConfig config;
  private final Set<String> announcing = new HashSet<>();
  private @Nullable Running running;
  private @Nullable Cloud cloud;
  private @Nullable Tuner tuner;
  private @Nullable Consolidator consolidator;

  Coordinator(FleetFiles files, NodeConfig config) {
    this.config = config;
    this.registry =
        new Registry(files, config, new ClockSteps(InstantSource.system(), System::nanoTime));
    this.view = new JobView(files.directory().resolveSibling("last-seen"), registry.names());
  }

  /** Starts a coordinator, which creates the fleet if its data directory has none. */
  public static Node start(NodeConfig config, String adminToken) {
    if (config.invitation() != null || config.outboundOnly()) {
      throw new IllegalArgumentException(
          "a coordinator takes no invitation and cannot be outboundOnly: other nodes join it");
    }
    return Node.start(config, adminToken, files -> new Coordinator(files, config));
  }

  @Override
  public Enrolled ownMembership() {
    return registry.enrolled(config.name());
  }

  @Override
  public Seating seating() {
    Duration reserveAfter = config.gangs().reserveAfter();
    return config.cells() == null
        ? new SharedSeating(reserveAfter)
        : new CellSeating(CellsFile.read(config.cells()), reserveAfter);
  }

  @Override
  public void recover(Services services, Notes notes, Context context) {
    CloudConfig tiers = requireNonNullElse(config.cloud(), CloudConfig.NONE);
    tuner = new Tuner(tiers, services.notebook(), notes, context);
    cloud =
        new Cloud(
            tiers,
            services,
            notes,
            context,
            new Roll(),
            config.dataDir().toAbsolutePath().resolve("cloud"));
    services.core().attach(cloud);
    if (config.consolidation() != null) {
      consolidator = new Consolidator(config.consolidation(), services, notes, context);
    }
  }

  @Override
  public Future<?> answer(FleetQuery<?> query) {
    if (query instanceof FleetQuery.OfConsolidation<?> aboutVms) {
      if (consolidator == null) {
        throw new EdgewiseException(409, "the coordinator's config has no consolidation.hosts");
      }
      return consolidator.answer(aboutVms);
    }
    if (query instanceof FleetQuery.ChooseMachine job) {
      return requireNonNull(tuner).choose(job);
    }
    if (query instanceof FleetQuery.TunedRun run) {
      requireNonNull(tuner).learn(run);
      return Future.succeededFuture(true);
    }
    if (query instanceof FleetQuery.GetCells cells) {
      return cells(cells.tenant());
    }
    FleetQuery.GetSpend spend = (FleetQuery.GetSpend) query;
    return Future.succeededFuture(requireNonNull(cloud).spend(spend.tenant(), spend.days()));
  }

  @Override
  public Future<?> start(
      Services services, FleetMember self, Context context, Roster.Contact contact) {
    running = new Running(services, self, context);
    self.onChange(() -> registry.stayAbove(self.roster().version()));
    requireNonNull(cloud).start();
    repeat(VIEW_PERIOD, () -> view.refresh(services, context));
    repeat(CLOCK_PERIOD, () -> change(registry::renewIfStepped));
    repeat(
        Collections.min(
            List.of(config.certificateLifetime().dividedBy(10), LONGEST_RENEWAL_PERIOD)),
        () ->
            change(registry::renew)
                .onFailure(
                    failure -> LOG.warn("Cannot renew certificates: {}", failure.getMessage())));
    return change(() -> registry.announce(self.name(), contact))
        .compose(
            announced ->
                services
                    .admin()
                    .book()
                    .publishTo(tokens -> change(() -> registry.setTokens(tokens))));
  }

  @Override
  public Future<Enrolled> enrol(LinkMessage.Enrol request) {
    return running()
        .context()
        .executeBlocking(() -> Refusals.ifMalformed(() -> registry.enrol(request)))
        .onSuccess(
            enrolled -> {
              LOG.info("{} joined the fleet", request.name());
              running().self().offer(enrolled.roster(), running().context());
            });
  }

  @Override
  public void announce(String node, Roster.Contact contact) {
    if (announcing.add(node)) {
      change(() -> registry.announce(node, contact)).onComplete(done -> announcing.remove(node));
    }
  }

  @Override
  public Future<Admin.NewInvitation> invite(@Nullable String site, Duration validFor) {
    return running().context().executeBlocking(() -> registry.invite(site, validFor));
  }

  @Override
  public Future<Void> revoke(String node) {
    return change(() -> registry.revoke(node))
        .onSuccess(revoked -> view.forget(node, running().context()));
  }

  @Override
  public Query.Listing lastSeen(String home, JobFilter filter) {
    return view.lastSeen(home, filter);
  }

  private Future<FleetQuery.Cells> cells(@Nullable String tenant) {
    if (running == null) {
      throw new EdgewiseException(503, "the coordinator is starting");
    }
    return Refusals.<List<Usage>>future(running.services().core().marshal()::usage)
        .map(
            all ->
                new FleetQuery.Cells(
                    all.stream()
                        .filter(usage -> tenant == null || tenant.equals(usage.tenant()))
                        .toList()));
  }

  /** Runs a step of the registry off the loop, and puts the roster in force if that changed it. */
  private Future<Void> change(BooleanSupplier step) {
    Running node = running();
    return node.context()
        .executeBlocking(
            () ->
                step.getAsBoolean()
                    ? Optional.of(registry.signed())
                    : Optional.<Roster.Signed>empty())
        .onSuccess(
            changed -> changed.ifPresent(roster -> node.self().offer(roster, node.context())))
        .mapEmpty();
  }

  private void repeat(Duration pause, Supplier<Future<?>> duty) {
    running()
        .services()
        .loop()
        .after(Durations.toMicros(pause), () -> duty.get().onComplete(done -> repeat(pause, duty)));
  }

  private Running running() {
    return requireNonNull(running, "the coordinator has not started");
  }

  private final class Roll implements Enlister {
    @Override
    public Future<String> invite(String machine, Roster.Lease lease, Duration validFor) {
      return running()
          .context()
          .executeBlocking(() -> registry.invite(machine, validFor, lease).invitation());
    }

    @Override
    public Future<?> extend(String machine, Roster.Lease lease) {
      return change(() -> registry.extend(machine, lease));
    }

    @Override
    public Future<?> dismiss(String machine) {
      return revoke(machine);
    }

    @Override
    public Set<String> enlisted() {
      return running().self().roster().members().stream()
          .filter(member -> member.lease() != null)
          .map(Roster.Member::name)
          .collect(Collectors.toSet());
    }
  }
}
