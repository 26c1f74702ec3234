package dev.edgewise.node.service;

import dev.edgewise.algorithms.ondisc.QueueSummary;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.Page;
import dev.edgewise.api.TimeForecast;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.fleet.Roster;
import dev.edgewise.node.peers.Peer;
import dev.edgewise.node.peers.Peers;
import dev.edgewise.node.protocol.BoardEntry;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.NodeLoad;
import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.protocol.Outlooks;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The nodes that this one knows, as users see them. */
public final class Nodes {
  private final Core core;
  private final Administration admin;
  private final long startMicros;
  private final Loop loop;

  public Nodes(Core core, Administration admin, Loop loop) {
    this.admin = admin;
    this.loop = loop;
    this.startMicros = loop.nowMicros();
    this.core = core;
  }

  public NodeInfo self() {
    return describe(core.worker().server().report(), true, 0, Duration.ZERO, null);
  }

  /** Returns this node's profile first, then the others'. */
  public List<NodeProfile> profiles() {
    return Stream.concat(Stream.of(core.profile()), core.peers().all().stream().map(Peer::profile))
        .toList();
  }

  public Page<NodeInfo> page(int limit, @Nullable String cursor) {
    Stream<NodeInfo> peers = core.peers().all().stream().map(peer -> describe(peer));
    List<NodeInfo> rest =
        Stream.of(Stream.of(self()), peers, unheardMembers())
            .flatMap(nodes -> nodes)
            .filter(node -> cursor == null || node.name().compareTo(cursor) > 0)
            .sorted(Comparator.comparing(NodeInfo::name))
            .toList();
    return rest.size() <= limit
        ? new Page<>(rest, null, List.of())
        : new Page<>(rest.subList(0, limit), rest.get(limit - 1).name(), List.of());
  }

  /** A member outside the circle is left out, since this node cannot tell whether it is up. */
  private Stream<NodeInfo> unheardMembers() {
    Peers peers = core.peers();
    return admin
        .members(core)
        .filter(
            member ->
                !member.name().equals(core.profile().name())
                    && peers.named(member.name()).isEmpty()
                    && !peers.circle().overlooks(member.name()))
        .map(this::describeUnheard);
  }

  private NodeInfo describeUnheard(Roster.Member member) {
    ByteSize none = new ByteSize(0);
    return new NodeInfo(
        member.name(),
        member.site(),
        NodeInfo.State.DOWN,
        "",
        0,
        "",
        0,
        List.of(),
        1,
        new TreeMap<>(Map.of("node", member.name(), "site", member.site())),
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
        null);
  }

  private static NodeInfo describe(Peer peer) {
    TimeForecast forecast = peer.roundTrip().map(Outlooks::shown).orElse(null);
    return describe(
        peer.entry(),
        peer.isUp(),
        peer.ageMicros(),
        forecast == null ? null : forecast.mean(),
        forecast);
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
      @Nullable TimeForecast roundTripForecast) {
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
        Durations.ofMicros(load.slots().stream().mapToLong(QueueSummary::backlog).sum()),
        Durations.ofMicros(ageMicros),
        roundTrip,
        roundTripForecast,
        meanRelativeError(load.runTimes().values()),
        load.runTimes().values().stream()
            .map(kind -> Durations.ofMicros(kind.age() + ageMicros))
            .min(Comparator.naturalOrder())
            .orElse(null));
  }
}
