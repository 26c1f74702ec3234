package dev.edgewise.coordinator;

import dev.edgewise.node.core.duty.CoordinatorRole;
import dev.edgewise.node.core.duty.Duty;
import dev.edgewise.node.core.duty.DutyPeriod;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.support.Futures;
import dev.edgewise.node.transport.fleet.FleetMember;
import dev.edgewise.node.transport.fleet.Roster;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The registry in a running node. It is changed only while the node may act as the coordinator, and
 * each change is put in force and copied to the standby. On the node's loop.
 */
final class LiveRegistry implements CoordinatorRole.Directory, Duty {
  static final Topic<FleetRegistry.Copy> TOPIC = new Topic<>("registry", FleetRegistry.Copy.class);

  private static final Logger LOG = LoggerFactory.getLogger(LiveRegistry.class);
  private static final int MAX_UNMERGED = 64;

  private record Changed<T>(T result, Optional<FleetRegistry.Copy> copy) {}

  private final FleetRegistry registry;
  private final FleetMember self;
  private final Context context;
  private final Supplier<CoordinatorRole> role;

  /**
   * By signer, the latest rosters that members have shown and that the one in force does not build
   * on.
   */
  private final Map<String, Roster> unmerged = new LinkedHashMap<>();

  /** The requests that wait for their change to be copied. */
  private final Set<Promise<Void>> copying = new HashSet<>();

  private @Nullable DutyPeriod period;

  LiveRegistry(
      FleetRegistry registry, FleetMember self, Context context, Supplier<CoordinatorRole> role) {
    this.registry = registry;
    this.self = self;
    this.context = context;
    this.role = role;
  }

  @Override
  public String coordinator() {
    return highest().coordinator();
  }

  @Override
  public List<String> standbys() {
    return self.roster().standbys().map(Roster.Member::name).toList();
  }

  @Override
  public void learn(Notes notes) {
    for (FleetRegistry.Copy copy : notes.under(TOPIC)) {
      self.offer(copy.roster(), context);
      self.open(copy.roster()).ifPresent(this::reconcile);
    }
  }

  @Override
  public void takeOver(Notes notes, Reply<Boolean> durable) {
    Roster inForce = self.roster();
    Optional<FleetRegistry.Copy> copy = notes.under(TOPIC).stream().findAny();
    Futures.forward(
        context
            .executeBlocking(
                () -> {
                  registry.takeOver(inForce, copy);
                  return registry.signed();
                })
            .onSuccess(roster -> self.offer(roster, context))
            .map(true),
        durable);
  }

  @Override
  public void begin(DutyPeriod begun, Notes notes) {
    period = begun;
    begun
        .loop()
        .later(() -> change(FleetRegistry::renew, true).onFailure(LiveRegistry::cannotRenew));
  }

  @Override
  public void end() {
    period = null;
    List.copyOf(copying).forEach(waiting -> waiting.tryFail(role.get().refusal()));
  }

  static void cannotRenew(Throwable failure) {
    LOG.warn("Cannot renew certificates: {}", failure.getMessage());
  }

  /** Takes a roster that a member has, and that holds changes which this node may lack. */
  void reconcile(Roster other) {
    if (!self.roster().hasSeen(other.stamp())) {
      unmerged.merge(other.stamp().signer(), other, (a, b) -> a.version() > b.version() ? a : b);
      if (unmerged.size() > MAX_UNMERGED) {
        unmerged.remove(unmerged.keySet().iterator().next());
      }
      if (other.revokedKeys().contains(self.fingerprint())) {
        role.get().revoked();
      }
      role.get().review();
      if (role.get().mayAct()) {
        LOG.info("A member's roster has changes that the registry lacks, and is merged into it");
        change(same -> {});
      }
    }
  }

  /** Call it after each new roster. */
  void rosterChanged() {
    unmerged.values().removeIf(other -> self.roster().hasSeen(other.stamp()));
    role.get().review();
  }

  Future<Void> change(Consumer<FleetRegistry> step) {
    return change(step, false);
  }

  private Future<Void> change(Consumer<FleetRegistry> step, boolean copyAnyway) {
    return apply(
            own -> {
              step.accept(own);
              return true;
            },
            copyAnyway)
        .mapEmpty();
  }

  /**
   * Runs a step off the loop. It succeeds once the change is durable here and, if there is a
   * standby, has been copied like any note.
   */
  <T> Future<T> apply(Function<FleetRegistry, T> step) {
    return apply(step, false);
  }

  private <T> Future<T> apply(Function<FleetRegistry, T> step, boolean copyAnyway) {
    if (!role.get().mayAct()) {
      return Future.failedFuture(role.get().refusal());
    }
    List<Roster> heard =
        Stream.concat(Stream.of(self.roster()), unmerged.values().stream()).toList();
    long versionInForce = self.roster().version();
    return context
        .executeBlocking(
            () -> {
              Record before = registry.revision();
              heard.forEach(registry::absorb);
              T result = step.apply(registry);
              boolean changed =
                  copyAnyway
                      || !registry.revision().equals(before)
                      || registry.version() != versionInForce;
              return new Changed<>(
                  result, changed ? Optional.of(registry.copy()) : Optional.empty());
            })
        .compose(
            changed ->
                changed
                    .copy()
                    .map(this::publish)
                    .orElseGet(Future::succeededFuture)
                    .map(done -> changed.result()));
  }

  private Future<Void> publish(FleetRegistry.Copy copy) {
    self.offer(copy.roster(), context);
    if (period == null) {
      return Future.failedFuture(role.get().refusal());
    }
    if (self.roster().standbys().findAny().isEmpty()) {
      return Future.succeededFuture();
    }
    Promise<Void> copied = Promise.promise();
    copying.add(copied);
    period.journal().put(TOPIC, TOPIC.name(), copy, copied::tryComplete);
    return copied.future().andThen(done -> copying.remove(copied));
  }

  private Roster highest() {
    return Stream.concat(Stream.of(self.roster()), unmerged.values().stream())
        .max(Comparator.comparingLong(Roster::version))
        .orElseThrow();
  }
}
