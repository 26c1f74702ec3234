package dev.edgewise.node.core.function;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.function.InstancePool.Need;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.function.Definition;
import dev.edgewise.node.model.function.StartCost;
import dev.edgewise.node.model.node.Warmth;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One function on this node: its instances, and the calls that wait for them. */
final class LocalFunction implements Instance.Host {
  /* Every change ends in review(), which works out afresh what should happen. A call takes whichever
   * instance is free first, so it need not wait for the one that was started for it. */

  /** How long an instance of a version that never came into force stays, once it is ready. */
  private static final long CANDIDATE_MICROS = 15 * 60_000_000L;

  private static final long LOOK_FOR_ROOM_MICROS = 10_000_000;

  /** What every function of a node uses. The runnable hears when the board should. */
  record Parts(
      Instance.Parts instances,
      InstancePool pool,
      Definitions definitions,
      LongSupplier serials,
      Runnable changed) {}

  final String tenant;
  final String name;

  private final Parts parts;
  private final Loop loop;
  private final InstancePool pool;
  private final LocalVersions versions;
  private final List<Instance> instances = new ArrayList<>();
  private final Set<Call> cold = new LinkedHashSet<>();
  private final Set<Call> seated = new LinkedHashSet<>();
  private int minimum;

  /** A version on trial that has found no room yet, and until when it may look. */
  private @Nullable Definition candidate;

  private long candidateUntil;

  /** An instance on trial that took the room of all the others. */
  private @Nullable Instance displacing;

  private boolean reviewDue;
  private Loop.@Nullable Alarm backOff;

  LocalFunction(Parts parts, String tenant, String name) {
    this.parts = parts;
    this.loop = parts.instances().loop();
    this.pool = parts.pool();
    this.tenant = tenant;
    this.name = name;

    this.versions = new LocalVersions(loop, parts.instances().node());
  }

  List<Instance> instances() {
    return Collections.unmodifiableList(instances);
  }

  LocalVersions versions() {
    return versions;
  }

  boolean isWarm() {
    return count(Instance::isReady) > 0;
  }

  /** Returns whether it is not deployed, and nothing is left of it here. */
  boolean isGone() {
    return instances.isEmpty()
        && cold.isEmpty()
        && seated.isEmpty()
        && deployed().isEmpty()
        && !versions.isOnTrial();
  }

  void awaitWarm(Call call) {
    cold.add(call);
    reviewSoon();
  }

  void seat(Call call) {
    seated.add(call);
    review();
  }

  void forget(Call call) {
    if (cold.remove(call) || seated.remove(call)) {
      limitAwaited();
      reviewSoon();
    }
  }

  /** Sets this node's part of the minimum, and returns whether it has fewer instances. */
  boolean keep(int share) {
    minimum = share;
    markKept();
    return count(each -> each.phase() != Instance.Phase.STOPPING) < share;
  }

  /**
   * Starts an instance that no call is waiting for, if it is cold or below its minimum, and there
   * is room.
   */
  void warm(Definitions.Deployed function) {
    VersionHealth version = versions.toStart(function.entry());
    if (version.suitsNode()
        && !awaitsTrial()
        && version.backOffLeftMicros() == 0
        && count(Instance::isComing) == 0
        && count(Instance::isReady) < Math.max(1, minimum)) {
      // A minimum is no reason to take another tenant's instance, which a call has asked for.
      start(
          version,
          pool.freeGpus(),
          Need.WARMTH,
          each -> owns(each) || (minimum > 0 && !each.definition.tenant().equals(tenant)));
    }
  }

  /** Starts an instance of a version that is not in force yet, once there is room. */
  void tryOut(Definition version) {
    candidate = version;
    candidateUntil = loop.nowMicros() + LOOK_FOR_ROOM_MICROS;
    review();
  }

  boolean isTrying(Definition version) {
    return (candidate != null && candidate.isSameAs(version))
        || instances.stream()
            .anyMatch(each -> each.definition.isSameAs(version) && !each.wasReady());
  }

  private void lookForRoom(Definition version) {
    boolean wasWarm = isWarm();
    Optional<Instance> started =
        start(versions.of(version), pool.freeGpus(), Need.VERSION_AT_ANY_COST, this::owns);
    if (started.isPresent() || loop.nowMicros() > candidateUntil) {
      candidate = null;
      displacing = wasWarm && !isWarm() ? started.orElse(null) : null;
    }
  }

  /** Returns whether calls must wait for a trial, as starting their own version would end it. */
  private boolean awaitsTrial() {
    return displacing != null
        && !displacing.committed
        && (displacing.isComing()
            || (displacing.isReady() && displacing.ageMicros() < InstancePool.COMMIT_MICROS));
  }

  /** Stops what has been idle for too long, or on a node that is going, all that is idle. */
  void expire(boolean going) {
    for (Instance each : List.copyOf(instances)) {
      long limit =
          each.committed
              ? Durations.toMicros(each.definition.spec().idleTimeout())
              : CANDIDATE_MICROS;
      if (each.phase() == Instance.Phase.IDLE
          && (going
              ? seated.isEmpty() && cold.isEmpty()
              : !each.kept && each.ageMicros() > limit)) {
        retire(each);
      }
    }
  }

  /** Returns what the board should say, unless a home's own estimate of a cold start will do. */
  Optional<Warmth> warmth() {
    int ready = count(Instance::isReady);
    if (ready > 0) {
      return Optional.of(new Warmth(ready, 0));
    }
    return deployed()
        .flatMap(
            function -> {
              VersionHealth version = versions.toStart(function.entry());
              long start =
                  Math.round(
                      (double) version.cost().orElse(function.cost()).startMicros()
                          / parts.instances().node().speed());
              // One that is overdue may well take as long again.
              return instances.stream()
                  .filter(each -> each.committed && each.isComing())
                  .map(each -> Math.abs(start - each.ageMicros()))
                  .min(Long::compare)
                  .or(() -> version.recoveryMicros(start))
                  .map(micros -> new Warmth(0, micros));
            });
  }

  void reviewSoon() {
    if (!reviewDue) {
      reviewDue = true;
      loop.later(
          () -> {
            reviewDue = false;
            review();
          });
    }
  }

  void review() {
    if (candidate != null) {
      lookForRoom(candidate);
    }
    Definitions.Deployed function = deployed().orElse(null);
    if (function == null || !versions.of(function.current()).suitsNode()) {
      versions.removed();
      retireUnlessBusy(each -> each.committed);
      // A home that knows the new version has other nodes for its calls, or holds them.
      dismissAll(
          function == null
              ? call -> call.refused("the function '" + name + "' is not deployed")
              : Call::handBack);
      return;
    }
    replaceOutdated(function);
    serve();
    limitAwaited();
    if (!seated.isEmpty() || !cold.isEmpty()) {
      startForWaitingCalls(function);
    }
  }

  /** Replaces the instances of other versions, which serve until one of the current is ready. */
  private void replaceOutdated(Definitions.Deployed function) {
    Definition current = function.current();
    boolean outdated = false;
    for (Instance each : instances) {
      if (!each.committed && each.definition.isSameAs(current)) {
        each.committed = true;
        if (each.wasReady()) {
          versions.served(current);
        }
        parts.changed().run();
      }
      outdated |= each.committed && each.isReady() && !each.definition.isSameAs(current);
    }
    if (!outdated) {
      return;
    }
    VersionHealth health = versions.of(current);
    if (count(each -> each.isReady() && each.definition.isSameAs(current)) > 0) {
      retireUnlessBusy(each -> each.committed && !each.definition.isSameAs(current));
      markKept();
    } else if (count(each -> each.isComing() && each.definition.isSameAs(current)) == 0
        && isDue(health)) {
      // Only the first try may displace the old version, or a broken one would keep interrupting
      // it.
      start(
          health,
          pool.freeGpus(),
          health.fault().isEmpty() ? Need.VERSION_AT_ANY_COST : Need.VERSION,
          this::owns);
    }
  }

  private void serve() {
    for (Iterator<Call> waiting = seated.iterator(); waiting.hasNext(); ) {
      Call call = waiting.next();
      // The one that was used last, so that those of a past burst can age.
      Instance free =
          instances.stream()
              .filter(each -> each.phase() == Instance.Phase.IDLE && suits(each, call))
              .min(Comparator.comparingLong(Instance::ageMicros))
              .orElse(null);
      if (free != null) {
        waiting.remove();
        call.take(free.gpus);
        free.occupy();
        pool.called(free);

        call.served(new InstanceLease(free, call.assignment(), new LeaseHost()));
      }
    }
  }

  private void startForWaitingCalls(Definitions.Deployed function) {
    VersionHealth version = versions.toStart(function.entry());
    List<Instance> coming =
        new ArrayList<>(
            instances.stream().filter(each -> each.committed && each.isComing()).toList());
    coming.forEach(each -> each.awaited = false);
    int ready = count(Instance::isReady);
    boolean mayStart = !awaitsTrial() && isDue(version);
    for (Call call : List.copyOf(seated)) {
      Optional<Instance> next = coming.stream().filter(each -> suits(each, call)).findFirst();
      if (ready == 0 && (!call.insists() || (next.isEmpty() && !mayStart))) {
        seated.remove(call);
        call.unseat();
        continue;
      }
      next.ifPresent(coming::remove);
      // The number can double with each round of starts, so a short burst starts few.
      if (next.isEmpty() && count(Instance::isComing) < Math.max(1, ready) && mayStart) {
        next = start(version, call.gpuChoices(), Need.CALL, this::owns);
        if (next.isEmpty() && ready == 0) {
          seated.remove(call);
          call.refused("the function's new version needs more GPUs than were free");
        }
      }
      next.ifPresent(
          instance -> {
            instance.awaited = true;
            call.take(instance.gpus);
          });
    }
    if (!cold.isEmpty()
        && (ready > 0
            || (count(Instance::isComing) == 0
                && mayStart
                && start(version, pool.freeGpus(), Need.WARMTH, this::owns).isEmpty()))) {
      cold.forEach(call -> call.queue(ready > 0));
      cold.clear();
    }
  }

  /** Returns whether a version's back-off is over. If not, there is a review when it is. */
  private boolean isDue(VersionHealth version) {
    long left = version.backOffLeftMicros();
    if (left > 0) {
      Optional.ofNullable(backOff).ifPresent(Loop.Alarm::cancel);
      backOff = loop.after(left, this::review);
    }
    return left == 0;
  }

  private Optional<Instance> start(
      VersionHealth version, List<Integer> gpuChoices, Need need, Predicate<Instance> spared) {
    Definition definition = version.definition();
    StartCost expected =
        version
            .cost()
            .or(() -> deployed().map(Definitions.Deployed::cost))
            .orElse(StartCost.ASSUMED);
    return pool.makeRoom(
            new InstancePool.Claim(
                tenant,
                Instance.bytesOf(definition, expected),
                requireNonNullElse(definition.spec().gpus(), 0),
                gpuChoices,
                need,
                spared))
        .map(
            gpus -> {
              Instance instance =
                  new Instance(
                      parts.instances(),
                      this,
                      definition,
                      parts.serials().getAsLong(),
                      gpus,
                      expected);
              instance.committed =
                  deployed()
                      .filter(
                          function ->
                              function.current().isSameAs(definition)
                                  || versions.toStart(function.entry()).equals(version))
                      .isPresent();
              instances.add(instance);
              pool.add(instance);
              markKept();
              instance.stage();
              parts.changed().run();
              return instance;
            });
  }

  @Override
  public void staged(Instance instance) {
    pool.proceed();
  }

  @Override
  public void ready(Instance instance) {
    versions.of(instance.definition).started(instance.cost());
    if (instance.committed) {
      versions.served(instance.definition);
    }
    pool.idle(instance);
    parts.changed().run();
    review();
  }

  @Override
  public void ended(Instance instance, Instance.@Nullable Fault fault) {
    instances.remove(instance);
    pool.ended(instance);
    if (fault != null) {
      parts.instances().metrics().instanceFailed();
      versions.of(instance.definition).failed(fault, !instance.wasReady());
      if (instance.committed
          && !instance.wasReady()
          && !fault.retryable()
          && hasNoAlternativeTo(instance)) {
        String reason =
            "an instance of '%s' on %s %s"
                .formatted(name, parts.instances().node().name(), fault.summary());
        dismissAll(call -> call.refused(reason));
      }
    }
    parts.changed().run();
    loop.later(pool::proceed);
    reviewSoon();
  }

  /** Returns whether nothing else can serve the calls that waited for an instance that failed. */
  private boolean hasNoAlternativeTo(Instance failed) {
    return count(each -> each.phase() != Instance.Phase.STOPPING) == 0
        && deployed()
            .map(function -> versions.toStart(function.entry()))
            .filter(next -> !next.definition().isSameAs(failed.definition) && !next.willNotStart())
            .isEmpty();
  }

  private void dismissAll(Consumer<Call> how) {
    Stream.concat(seated.stream(), cold.stream()).forEach(how);
    seated.clear();
    cold.clear();
    limitAwaited();
  }

  private void retireUnlessBusy(Predicate<Instance> which) {
    instances.stream()
        .filter(each -> each.phase() != Instance.Phase.BUSY && which.test(each))
        .toList()
        .forEach(this::retire);
  }

  private void retire(Instance instance) {
    instance.stop(null);
    parts.changed().run();
  }

  /** Only the memory that waiting calls hold is theirs to keep; a job may have the rest at once. */
  private void limitAwaited() {
    int left = seated.size();
    for (Instance each : instances) {
      each.awaited = each.awaited && each.isComing() && left-- > 0;
    }
  }

  private void markKept() {
    int left = minimum;
    for (Instance each : instances) {
      each.kept = each.committed && each.phase() != Instance.Phase.STOPPING && left-- > 0;
    }
  }

  private static boolean suits(Instance instance, Call call) {
    return instance.committed
        && (instance.gpus.isEmpty() || call.gpuChoices().containsAll(instance.gpus));
  }

  private boolean owns(Instance instance) {
    return instances.contains(instance);
  }

  /** Counts among the instances of versions that have been in force. */
  private int count(Predicate<Instance> which) {
    int count = 0;
    for (Instance each : instances) {
      count += each.committed && which.test(each) ? 1 : 0;
    }
    return count;
  }

  private Optional<Definitions.Deployed> deployed() {
    return parts.definitions().find(tenant, name);
  }

  private final class LeaseHost implements InstanceLease.Host {
    @Override
    public void freed(Instance instance, boolean answered) {
      if (answered) {
        versions.of(instance.definition).answered();
      }
      if (instance.phase() == Instance.Phase.BUSY) {
        instance.vacate();
        pool.idle(instance);
      }
    }

    @Override
    public void review() {
      LocalFunction.this.review();
    }

    @Override
    public void reviewSoon() {
      parts.changed().run();
      LocalFunction.this.reviewSoon();
    }
  }
}
