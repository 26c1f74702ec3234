package dev.edgewise.node.server.service;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.Page;
import dev.edgewise.api.TimeForecast;
import dev.edgewise.api.internal.client.Failover;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.core.JobIntake;
import dev.edgewise.node.core.NodeStatus;
import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.job.TimeForecasts;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.node.NodeProfile;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The nodes that this one knows, as users see them. */
public final class NodeService {
  private final NodeStatus status;
  private final JobIntake intake;
  private final Peers peers;
  private final VersionNotes versions;
  private final FleetService fleet;
  private final long startMicros;
  private final Loop loop;

  public NodeService(
      NodeStatus status,
      JobIntake intake,
      Peers peers,
      VersionNotes versions,
      FleetService fleet,
      Loop loop) {
    this.status = status;
    this.intake = intake;
    this.peers = peers;
    this.versions = versions;
    this.fleet = fleet;
    this.loop = loop;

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
            .map(reason -> Failover.CLOSED + reason)
            .or(() -> fleet.trouble().map(trouble -> " needs attention: " + trouble));
    if (complaint.isPresent()) {
      throw new EdgewiseException(503, peers.self().name() + complaint.get());
    }
  }

  /** Returns this node's profile first, then the others'. */
  public List<NodeProfile> profiles() {
    return Stream.concat(Stream.of(peers.self()), peers.all().stream().map(Peer::profile)).toList();
  }

  public Page<NodeInfo> page(int limit, @Nullable String cursor) {
    Map<String, String> notes = versions.byNode();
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
