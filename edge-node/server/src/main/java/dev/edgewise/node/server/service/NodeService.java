package dev.edgewise.node.server.service;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.Page;
import dev.edgewise.api.TimeForecast;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.core.JobIntake;
import dev.edgewise.node.core.NodeStatus;
import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.job.TimeForecasts;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.peer.Query;
import dev.edgewise.node.server.access.Caller;
import dev.edgewise.node.server.audit.AuditTrail;
import dev.edgewise.node.support.Calls;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The nodes that this one knows, as users see them. */
public final class NodeService {
  private static final Logger LOG = LoggerFactory.getLogger(NodeService.class);
  private static final long VERSION_CHECK_MICROS = 1_000_000;
  private static final int MAX_LOGGED = 4096;

  private record Drain(long incarnation, AuditAction.Event event) {}

  private final NodeStatus status;
  private final JobIntake intake;
  private final Peers peers;
  private final Calls calls;
  private final FleetService fleet;
  private final long startMicros;
  private final Loop loop;
  private final AuditTrail audit;
  private final Set<String> logged = new HashSet<>();

  /** For each node, the latest drain that is in the audit trail. */
  private final Map<String, Drain> drained = new HashMap<>();

  public NodeService(
      NodeStatus status,
      JobIntake intake,
      Peers peers,
      Calls calls,
      FleetService fleet,
      Loop loop,
      AuditTrail audit) {
    this.status = status;
    this.intake = intake;
    this.peers = peers;
    this.calls = calls;
    this.fleet = fleet;
    this.loop = loop;
    this.audit = audit;
    this.startMicros = loop.nowMicros();
  }

  public NodeInfo self() {
    return describe(status.report(), true, 0, Duration.ZERO, null, null);
  }

  /** Throws a 503 that says why, unless the node is ready for jobs. */
  public void checkHealth() {
    Optional<String> complaint =
        intake
            .obstacle()
            .map(reason -> " takes no new jobs: " + reason)
            .or(() -> fleet.trouble().map(trouble -> " needs attention: " + trouble));
    if (complaint.isPresent()) {
      throw new EdgewiseException(503, peers.self().name() + complaint.get());
    }
  }

  public Future<Admin.DrainStatus> drain(Caller caller, String name) {
    return drain(caller, new Queries.Drain(), AuditAction.NODE_DRAIN.on(name));
  }

  public Future<Admin.RestartStatus> drainForRestart(Caller caller, String name) {
    if (peers.isOlderThan(Queries.DrainForRestart.PROTOCOL, name)) {
      throw new EdgewiseException(
          409,
          name
              + " runs an older release, which cannot drain for a restart; SIGTERM stops it and keeps its jobs");
    }
    return drain(
        caller,
        new Queries.DrainForRestart(),
        AuditAction.NODE_DRAIN.on(name).with("for a restart"));
  }

  /** A client repeats the request to follow the drain, so only the first is recorded. */
  private <T> Future<T> drain(Caller caller, Query<T> query, AuditAction.Event event) {
    String name = event.target();
    if (!peers.homes().contains(name)) {
      throw new EdgewiseException(404, "no node '" + name + "'; 'edgewise nodes' lists them");
    }
    Drain drain = new Drain(peers.profileOf(name).map(NodeProfile::incarnation).orElse(0L), event);
    drained.keySet().retainAll(peers.homes());
    return calls
        .ask(name, query)
        .compose(
            status -> {
              Future<T> begun = Future.succeededFuture(status);
              return drain.equals(drained.put(name, drain))
                  ? begun
                  : audit.recordAfter(begun, caller, same -> event);
            });
  }

  /** Returns this node's profile first, then the others'. */
  public List<NodeProfile> profiles() {
    return Stream.concat(Stream.of(peers.self()), peers.all().stream().map(Peer::profile)).toList();
  }

  public Page<NodeInfo> page(int limit, @Nullable String cursor) {
    Map<String, String> notes = versionNotes();
    peers
        .takenOver()
        .forEach(
            name ->
                peers
                    .successorOf(name)
                    .ifPresent(successor -> notes.put(name, "was taken over by " + successor)));
    Stream<NodeInfo> others =
        peers.all().stream().map(peer -> describe(peer, notes.get(peer.profile().name())));
    List<NodeInfo> rest =
        Stream.of(Stream.of(self()), others, unheardNodes(notes))
            .flatMap(nodes -> nodes)
            .filter(node -> cursor == null || node.name().compareTo(cursor) > 0)
            .sorted(Comparator.comparing(NodeInfo::name))
            .toList();
    return rest.size() <= limit
        ? new Page<>(rest, null, List.of())
        : new Page<>(rest.subList(0, limit), rest.get(limit - 1).name(), List.of());
  }

  /** Logs, from now on, each node whose release cannot work with this one: once, until it is up. */
  public void logVersionNotes() {
    loop.after(VERSION_CHECK_MICROS, this::logVersionNotes);
    logged.removeIf(this::isUp);
    versionNotes()
        .forEach(
            (name, note) -> {
              if (logged.size() < MAX_LOGGED && logged.add(name)) {
                LOG.warn("The node {} {}, and counts as down until then", name, note);
              }
            });
  }

  private Map<String, String> versionNotes() {
    Map<String, String> notes = new HashMap<>();
    fleet.outdatedNodes().forEach(name -> notes.put(name, "needs an upgrade"));
    for (Peer peer : peers.all()) {
      peer.versionObjection().ifPresent(note -> notes.put(peer.profile().name(), note));
    }
    // What was seen of a node before its upgrade lingers for some seconds.
    notes.keySet().removeIf(this::isUp);
    return notes;
  }

  private boolean isUp(String name) {
    return name.equals(peers.self().name()) || peers.named(name).filter(Peer::isUp).isPresent();
  }

  /** A member outside the sample is left out, since this node cannot tell whether it is up. */
  private Stream<NodeInfo> unheardNodes(Map<String, String> notes) {
    Map<String, String> sites = new HashMap<>();
    notes.keySet().stream()
        .filter(name -> !peers.isTakenOver(name))
        .forEach(name -> sites.put(name, peers.self().site()));
    fleet.members().forEach(member -> sites.put(member.name(), member.site()));
    return sites.entrySet().stream()
        .filter(node -> peers.profileOf(node.getKey()).isEmpty())
        .filter(
            node ->
                notes.containsKey(node.getKey())
                    || !(peers.hasLeft(node.getKey()) || peers.sampler().overlooks(node.getKey())))
        .map(node -> describeUnheard(node.getKey(), node.getValue(), notes.get(node.getKey())));
  }

  private NodeInfo describeUnheard(String name, String site, @Nullable String note) {
    ByteSize none = new ByteSize(0);
    return new NodeInfo(
        name,
        site,
        NodeInfo.State.DOWN,
        "",
        0,
        "",
        0,
        List.of(),
        1,
        new TreeMap<>(Map.of("node", name, "site", site)),
        false,
        List.of(),
        none,
        none,
        0,
        0,
        0,
        Duration.ZERO,
        Durations.ofMicros(loop.nowMicros() - startMicros),
        null,
        null,
        null,
        null,
        note,
        1,
        null);
  }

  private static NodeInfo describe(Peer peer, @Nullable String note) {
    TimeForecast forecast = peer.roundTrip().map(TimeForecasts::shown).orElse(null);
    return describe(
        peer.entry(),
        peer.isUp(),
        peer.ageMicros(),
        forecast == null ? null : forecast.mean(),
        forecast,
        note);
  }

  private static @Nullable Double meanRelativeError(Collection<Outlook> runTimes) {
    OptionalDouble error =
        runTimes.stream()
            .filter(kind -> kind.samples() > 1 && kind.mean() > 0)
            .mapToDouble(kind -> kind.deviation() / kind.mean())
            .average();
    return error.isPresent() ? error.getAsDouble() : null;
  }

  private static NodeInfo describe(
      BoardEntry entry,
      boolean up,
      long ageMicros,
      @Nullable Duration roundTrip,
      @Nullable TimeForecast roundTripForecast,
      @Nullable String note) {
    NodeProfile profile = entry.profile();
    NodeLoad load = entry.load();
    NodeInfo.State whenUp =
        load.intake() == NodeLoad.Intake.DRAINING ? NodeInfo.State.DRAINING : NodeInfo.State.UP;
    return new NodeInfo(
        profile.name(),
        profile.site(),
        up ? whenUp : NodeInfo.State.DOWN,
        profile.url(),
        profile.bridgePort(),
        load.policy(),
        profile.slots(),
        profile.gpus(),
        profile.speed(),
        new TreeMap<>(profile.labels()),
        profile.commands(),
        profile.handlers(),
        new ByteSize(profile.memoryBytes()),
        new ByteSize(load.memory().heldBytes()),
        load.queued(),
        load.running(),
        load.paused(),
        Durations.ofMicros(load.backlogMicros()),
        Durations.ofMicros(ageMicros),
        roundTrip,
        roundTripForecast,
        meanRelativeError(load.runTimes().values()),
        load.runTimes().values().stream()
            .map(kind -> Durations.ofMicros(kind.age() + ageMicros))
            .min(Comparator.naturalOrder())
            .orElse(null),
        note == null && up ? load.copies().note() : note,
        load.copies().copies(),
        load.copies().standby());
  }
}
