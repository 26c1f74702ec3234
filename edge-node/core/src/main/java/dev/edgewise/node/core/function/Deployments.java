package dev.edgewise.node.core.function;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.FunctionInfo;
import dev.edgewise.api.internal.FunctionSpec;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.secret.Secrets;
import dev.edgewise.node.model.function.Definition;
import dev.edgewise.node.model.function.FunctionCatalogue;
import dev.edgewise.node.model.function.FunctionQueries;
import dev.edgewise.node.model.function.StartCost;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Deploys, lists and removes tenants' functions. On the loop. */
public final class Deployments {
  private static final int MAX_AT_ONCE = 16;

  /** Every node holds two versions of every function, and a tenant's travel together. */
  private static final int MAX_SPEC_BYTES = 8 << 10;

  /** What it is built from. */
  record Parts(
      Loop loop,
      Peers peers,
      PeerCalls calls,
      Definitions definitions,
      Trials trials,
      Secrets secrets,
      JobFiles files) {}

  private final Parts parts;
  private final NodeProfile self;
  private final Definitions definitions;
  private final Set<String> underWay = new HashSet<>();
  private @Nullable String closedBecause;
  private long serial;

  Deployments(Parts parts) {
    this.parts = parts;
    self = parts.peers().self();
    definitions = parts.definitions();
  }

  /**
   * Tries a new version out, and puts it in force unless it started nowhere and failed somewhere.
   * It answers once every node in reach serves it, or has said why not.
   */
  public void deploy(
      String tenant, String name, FunctionSpec spec, Reply<FunctionInfo.Deployed> reply) {
    checkOpen();
    if (Wire.bytes(spec).length > MAX_SPEC_BYTES) {
      throw new EdgewiseException(
          413,
          "a function may take %s as JSON; give it its code as an input, and pack many files with tar"
              .formatted(new ByteSize(MAX_SPEC_BYTES)));
    }
    JobSpec instance = spec.asJob();
    parts
        .files()
        .objection(tenant, instance)
        .ifPresent(
            refusal -> {
              throw refusal;
            });
    definitions.catalogues().checkRoom(tenant, name, self.store());
    String label = tenant + "/" + name;
    if (underWay.size() >= MAX_AT_ONCE || !underWay.add(label)) {
      throw new EdgewiseException(
          429,
          self.name()
              + " is still deploying "
              + (underWay.contains(label) ? "'" + name + "'" : MAX_AT_ONCE + " functions"));
    }
    Reply<FunctionInfo.Deployed> done = reply.following(() -> underWay.remove(label));
    parts
        .secrets()
        .checkNames(
            tenant,
            instance,
            done.after(
                known ->
                    definitions
                        .sync()
                        .refresh(
                            tenant, done.after(unreachable -> tryOut(tenant, name, spec, done)))));
  }

  public void remove(String tenant, String name, Reply<FunctionInfo.Removed> reply) {
    definitions
        .sync()
        .change(
            tenant,
            unreachable -> {
              if (definitions.find(tenant, name).isEmpty()) {
                throw Definitions.unknown(tenant, name, unreachable);
              }
              definitions.save(definitions.catalogues().of(tenant).without(name));
            },
            reply.mapping(unreachable -> new FunctionInfo.Removed(tenant, name, unreachable)));
  }

  /** Lists one tenant's functions, or with a null tenant all. */
  public void list(@Nullable String tenant, Reply<FunctionInfo.Listing> reply) {
    definitions
        .sync()
        .refresh(
            tenant,
            reply.after(
                silent ->
                    gather(
                        new FunctionQueries.GetInstances(tenant, null),
                        definitions.all(tenant).toList(),
                        silent,
                        reply)));
  }

  /** Describes one function, with what its instances have written. */
  public void describe(String tenant, String name, Reply<FunctionInfo> reply) {
    definitions.checkName(
        tenant,
        name,
        reply.after(
            known ->
                gather(
                    new FunctionQueries.GetInstances(tenant, name),
                    definitions.find(tenant, name).stream().toList(),
                    List.of(),
                    reply.mapping(listing -> listing.items().get(0)))));
  }

  /** Takes no further deployment from now on, since the node is going. */
  void close(String reason) {
    closedBecause = reason;
  }

  void checkOpen() {
    if (closedBecause != null) {
      throw new EdgewiseException(503, self.name() + " takes no functions: " + closedBecause);
    }
  }

  private void tryOut(
      String tenant, String name, FunctionSpec spec, Reply<FunctionInfo.Deployed> reply) {
    int number =
        definitions.find(tenant, name).map(function -> function.current().number() + 1).orElse(1);
    Definition candidate =
        new Definition(tenant, name, number, self.uniqueId(++serial), self.name(), spec);
    parts.trials().run(candidate, trials -> decide(candidate, trials, reply));
  }

  private void decide(
      Definition candidate,
      Map<String, FunctionQueries.Trial> trials,
      Reply<FunctionInfo.Deployed> reply) {
    Map<String, FunctionQueries.Trial> started = new TreeMap<>(trials);
    started.values().removeIf(trial -> trial.cost() == null);
    List<FunctionInfo.Fault> faults =
        trials.values().stream().flatMap(trial -> Stream.ofNullable(trial.fault())).toList();
    if (started.isEmpty() && !faults.isEmpty()) {
      reply.refuse(didNotStart(candidate, faults.get(0)));
    } else if (candidate.number() > 1 && suitsNone(trials)) {
      Map.Entry<String, FunctionQueries.Trial> first = trials.entrySet().iterator().next();
      reply.refuse(
          notDeployed(
              candidate,
              "no node could run it; %s %s"
                  .formatted(first.getKey(), first.getValue().objection())));
    } else {
      Reply<List<String>> committed =
          reply.mapping(
              unreachable ->
                  new FunctionInfo.Deployed(
                      candidate.tenant(),
                      candidate.name(),
                      candidate.number(),
                      List.copyOf(started.keySet()),
                      faults,
                      unreachable));
      definitions
          .sync()
          .change(
              candidate.tenant(), unreachable -> commit(candidate, started.values()), committed);
    }
  }

  private void commit(Definition version, Collection<FunctionQueries.Trial> started) {
    checkOpen();
    definitions.catalogues().checkRoom(version.tenant(), version.name(), self.store());
    FunctionCatalogue catalogue = definitions.catalogues().of(version.tenant());
    definitions.save(
        catalogue.with(
            new FunctionCatalogue.Entry(
                catalogue.nextVersion(self.store(), parts.loop().wallTime()),
                version,
                catalogue.find(version.name()).map(Deployments::fallbackAfter).orElse(null),
                started.stream()
                    .map(trial -> requireNonNull(trial.cost()))
                    .min(Comparator.comparingLong(StartCost::startMicros))
                    .orElse(null),
                started.stream().map(FunctionQueries.Trial::site).distinct().toList())));
  }

  /** A version that was never tried may be broken, and must not push out one that worked. */
  private static Definition fallbackAfter(FunctionCatalogue.Entry replaced) {
    return replaced.cost() == null
        ? requireNonNullElse(replaced.previous(), replaced.current())
        : replaced.current();
  }

  /** A node that gave no answer may be the one that suits it. */
  private boolean suitsNone(Map<String, FunctionQueries.Trial> trials) {
    return trials.keySet().containsAll(parts.peers().homes())
        && trials.values().stream().allMatch(trial -> trial.objection() != null);
  }

  private static EdgewiseException didNotStart(Definition candidate, FunctionInfo.Fault fault) {
    String output = requireNonNullElse(fault.output(), "").strip();
    return notDeployed(
        candidate,
        "on "
            + fault.node()
            + ", "
            + fault.reason()
            + (output.contains("\n") ? "\n" + output : ""));
  }

  private static EdgewiseException notDeployed(Definition candidate, String why) {
    String serving =
        candidate.number() == 1
            ? ""
            : ", and version " + (candidate.number() - 1) + " goes on serving";
    return new EdgewiseException(
        422, "'%s' was not deployed%s: %s".formatted(candidate.name(), serving, why));
  }

  private void gather(
      FunctionQueries.GetInstances query,
      List<Definitions.Deployed> functions,
      List<String> silent,
      Reply<FunctionInfo.Listing> reply) {
    Set<String> nodes = parts.peers().homes();
    Set<String> unreachable = new TreeSet<>(silent);
    Map<String, List<FunctionQueries.Report>> byNode = new TreeMap<>();
    Reply<Boolean> each =
        reply
            .<Boolean>mapping(all -> listing(functions, byNode.values(), unreachable))
            .afterAll(nodes.size(), true);
    for (String node : nodes) {
      parts
          .calls()
          .ask(
              node,
              query,
              Reply.of(
                  reports -> {
                    byNode.put(node, reports.items());
                    each.ok(true);
                  },
                  refusal -> {
                    // A node of an older release refuses for good, and has no instances.
                    if (refusal.isRetryable()) {
                      unreachable.add(node);
                    }
                    each.ok(false);
                  }));
    }
  }

  private static FunctionInfo.Listing listing(
      List<Definitions.Deployed> functions,
      Collection<List<FunctionQueries.Report>> byNode,
      Set<String> unreachable) {
    Map<List<String>, List<FunctionQueries.Report>> reports =
        byNode.stream()
            .flatMap(List::stream)
            .collect(Collectors.groupingBy(report -> List.of(report.tenant(), report.name())));
    return new FunctionInfo.Listing(
        functions.stream()
            .map(
                function ->
                    info(
                        function.entry(),
                        reports.getOrDefault(
                            List.of(function.current().tenant(), function.current().name()),
                            List.of())))
            .toList(),
        List.copyOf(unreachable));
  }

  private static FunctionInfo info(
      FunctionCatalogue.Entry entry, List<FunctionQueries.Report> reports) {
    Definition current = entry.current();
    return new FunctionInfo(
        current.tenant(),
        current.name(),
        current.number(),
        entry.version().putAt(),
        current.spec(),
        entry.cost() == null ? null : Durations.ofMicros(entry.cost().startMicros()),
        reports.stream().flatMap(report -> report.instances().stream()).toList(),
        reports.stream().flatMap(report -> report.faults().stream()).toList());
  }
}
