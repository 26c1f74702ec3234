package dev.edgewise.node.core.function;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.FunctionInfo;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.function.Definition;
import dev.edgewise.node.model.function.FunctionQueries;
import dev.edgewise.node.model.node.Warmth;
import dev.edgewise.node.model.run.Assignment;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** This node's instances of functions, as its worker and other nodes use them. On the loop. */
public final class Instances {
  private final Instance.Parts parts;
  private final Definitions definitions;
  private final SiteShares shares;
  private final InstancePool pool;
  private final LocalFunction.Parts functionParts;
  private final Map<String, LocalFunction> functions = new LinkedHashMap<>();
  private final Map<Long, LocalFunction> byKey = new HashMap<>();

  /** The calls whose homes know of a version that this node has yet to hear of. */
  private final Set<Call> learning = new HashSet<>();

  /** The functions that should get an instance, although no call waits here. */
  private final Set<LocalFunction> toWarm = new LinkedHashSet<>();

  private long serial;
  private long changes;

  Instances(
      Instance.Parts parts,
      Definitions definitions,
      SiteShares shares,
      long warmBytes,
      Supplier<Room> room) {
    this.parts = parts;
    this.definitions = definitions;
    this.shares = shares;
    pool = new InstancePool(parts.node(), warmBytes, room);
    serial = parts.node().incarnation() * 1_000;
    functionParts =
        new LocalFunction.Parts(parts, pool, definitions, () -> ++serial, () -> changes++);
    definitions.onChange(this::changed);
  }

  /** Returns whether a call can queue for its slots at once. */
  public boolean isWarmFor(Assignment call) {
    return definitions.isUpToDateFor(call) && functionOf(call).isWarm();
  }

  public void awaitWarm(Call call) {
    if (definitions.isUpToDateFor(call.assignment())) {
      functionOf(call.assignment()).awaitWarm(call);
      return;
    }
    learning.add(call);
    definitions
        .sync()
        .refresh(
            call.assignment().tenant(),
            Reply.always(
                () -> {
                  if (learning.remove(call)) {
                    functionOf(call.assignment()).awaitWarm(call);
                  }
                }));
  }

  /** Finds an instance for a call that has its slots. */
  public void seat(Call call) {
    functionOf(call.assignment()).seat(call);
  }

  /** Lets go of a call that has not been served. */
  public void forget(Call call) {
    learning.remove(call);
    functionOf(call.assignment()).forget(call);
  }

  /**
   * Stops the instances in a job's way, and takes the next step when they have ended. That may be
   * at once.
   */
  public void clearFor(Seat job, Runnable next) {
    pool.clearFor(job, next);
  }

  /** Lets go of a job that is waiting for instances to end. */
  public void abandon(Seat job) {
    pool.forget(job);
  }

  /** Says what a call that is not warm waits for, to follow "it is waiting". */
  public String whyCold(Assignment call) {
    return "for an instance of its function to start"
        + definitions
            .calledBy(call.tenant(), call.spec())
            .flatMap(function -> functionOf(call).versions().toStart(function.entry()).fault())
            .map(fault -> "; the last one " + fault.summary())
            .orElse("");
  }

  /** Returns about how long a call would wait for a first instance, with its inputs left out. */
  public long coldMicros(Assignment call) {
    return functionOf(call)
        .warmth()
        .map(Warmth::readyInMicros)
        .or(
            () ->
                definitions
                    .calledBy(call.tenant(), call.spec())
                    .map(
                        function ->
                            Math.round(
                                (double) function.cost().startMicros() / parts.node().speed())))
        .orElse(0L);
  }

  public Optional<Warmth> warmth(long key) {
    return Optional.ofNullable(byKey.get(key)).flatMap(LocalFunction::warmth);
  }

  /** Returns what goes on the board. */
  public Map<Long, Warmth> warmth() {
    Map<Long, Warmth> all = new HashMap<>();
    byKey.forEach((key, function) -> function.warmth().ifPresent(warmth -> all.put(key, warmth)));
    return all;
  }

  /** Returns a number that changes when that does, the passing of time aside. */
  public long changes() {
    return changes;
  }

  /** Call it about once a second. */
  void tick() {
    functions.values().removeIf(LocalFunction::isGone);
    byKey.values().removeIf(LocalFunction::isGone);
    definitions
        .all(null)
        .forEach(
            deployed -> {
              Definition current = deployed.current();
              int share = shares.shareOf(current.spec().minInstances(), current);
              if ((share > 0 || functions.containsKey(nameOf(current.tenant(), current.name())))
                  && function(current).keep(share)) {
                toWarm.add(function(current));
              }
            });
    for (LocalFunction function : List.copyOf(functions.values())) {
      function.expire(shares.isGoing());
      function.review();
    }
    pool.trim();
    warmSome();
  }

  /** Has a cold function get an instance, if there is room. */
  void warm(String tenant, String name) {
    definitions
        .find(tenant, name)
        .map(Definitions.Deployed::current)
        .filter(shares::suitsSelf)
        .map(this::function)
        .ifPresent(toWarm::add);
    warmSome();
  }

  /**
   * Returns how far this node is with a version that is not in force yet. The first call begins it.
   */
  FunctionQueries.Trial tryOut(Definition candidate, boolean siteIsCovered, boolean isDeployer) {
    LocalFunction function = function(candidate);
    boolean wanted =
        isDeployer
            || function.isWarm()
            || shares.shareOf(
                    Math.max(siteIsCovered ? 0 : 1, candidate.spec().minInstances()), candidate)
                > 0;
    if (function.versions().beginTrial(candidate) && wanted && shares.suitsSelf(candidate)) {
      function.tryOut(candidate);
    }
    VersionHealth health = function.versions().of(candidate);

    return new FunctionQueries.Trial(
        function.isTrying(candidate) ? FunctionQueries.Step.STARTING : FunctionQueries.Step.DONE,
        parts.node().site(),
        health.cost().orElse(null),
        faultOf(health, true).orElse(null),
        shares.objection(candidate).orElse(null));
  }

  FunctionQueries.Reports report(FunctionQueries.GetInstances query) {
    boolean withOutput = query.name() != null;
    return new FunctionQueries.Reports(
        functions.values().stream()
            .filter(
                each ->
                    (query.tenant() == null || each.tenant.equals(query.tenant()))
                        && (!withOutput || each.name.equals(query.name())))
            .map(
                each ->
                    new FunctionQueries.Report(
                        each.tenant,
                        each.name,
                        each.instances().stream()
                            .map(instance -> describe(instance, withOutput))
                            .toList(),
                        definitions
                            .find(each.tenant, each.name)
                            .flatMap(
                                function ->
                                    faultOf(each.versions().of(function.current()), withOutput))
                            .stream()
                            .toList()))
            .toList());
  }

  private FunctionInfo.Instance describe(Instance instance, boolean withOutput) {
    return new FunctionInfo.Instance(
        parts.node().name(),
        instance.definition.number(),
        instance.isComing() ? "starting" : instance.phase().name().toLowerCase(Locale.ROOT),
        instance.calls(),
        new ByteSize(instance.bytes()),
        withOutput ? instance.output() : null);
  }

  private Optional<FunctionInfo.Fault> faultOf(VersionHealth version, boolean withOutput) {
    return version
        .fault()
        .map(
            fault ->
                new FunctionInfo.Fault(
                    parts.node().name(),
                    version.definition().number(),
                    "an instance " + fault.summary(),
                    withOutput ? fault.output() : null));
  }

  /**
   * A site that missed the deployment starts one now, which also fetches what it needs when it is
   * cut off.
   */
  private void changed(String tenant, String name) {
    Optional.ofNullable(functions.get(nameOf(tenant, name))).ifPresent(LocalFunction::review);
    definitions
        .find(tenant, name)
        .filter(
            function ->
                !function.entry().startedAt().contains(parts.node().site())
                    && shares.shareOf(1, function.current()) > 0)
        .ifPresent(function -> warm(tenant, name));
  }

  /** Few at a time, or a node that joins a fleet would start all its functions at once. */
  private void warmSome() {
    for (Iterator<LocalFunction> next = toWarm.iterator();
        next.hasNext() && pool.starting() < parts.node().slots(); ) {
      LocalFunction function = next.next();
      next.remove();
      definitions.find(function.tenant, function.name).ifPresent(function::warm);
    }
  }

  private LocalFunction functionOf(Assignment call) {
    return function(call.tenant(), requireNonNull(call.spec().function()));
  }

  private LocalFunction function(Definition version) {
    return function(version.tenant(), version.name());
  }

  private LocalFunction function(String tenant, String name) {
    return functions.computeIfAbsent(
        nameOf(tenant, name),
        first -> {
          LocalFunction function = new LocalFunction(functionParts, tenant, name);
          byKey.put(Definition.keyOf(tenant, name), function);
          return function;
        });
  }

  private static String nameOf(String tenant, String name) {
    return tenant + '/' + name;
  }
}
