package dev.edgewise.node.core.gang;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.peers.NodeView;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes turns with the other controllers that want the same devices, so that none starves a gang.
 */
final class OtherControllers {
  /*
   * Each controller tells the others of its oldest waiting gang, and their placers keep devices for
   * it as for one of their own. Tickets, drawn as in Lamport's bakery, give all controllers the same
   * order without a common clock, so no two can each wait for the other. Safety rests on none of
   * this: a node gives each device to one worker, and declines the next.
   */
  private static final long EXPIRY_MICROS = 3_000_000;
  private static final int MAX_NODES_NAMED = 128;

  private record Heard(OldestGang gang, GangPlacer.Request request, long atMicros) {}

  private final GangController.Parts parts;
  private final GangTimes times;
  private final Collection<GangRun> gangs;
  private final String name;
  private final Map<String, Heard> heard = new TreeMap<>();
  private long highestTicket;
  private @Nullable GangRun announced;
  private long ticket;

  /** The gangs are a live view, oldest first. */
  OtherControllers(GangController.Parts parts, GangTimes times, Collection<GangRun> gangs) {
    this.parts = parts;
    this.times = times;
    this.gangs = gangs;
    this.name = parts.profile().name();
  }

  void hear(OldestGang gang) {
    long now = parts.loop().nowMicros();
    JobSpec shape = JobSpec.command("-").workers(gang.workers()).cpus(gang.devicesEach()).build();
    GangPlacer.Request request =
        new GangPlacer.Request(
            // A placer shows users the part before the slash.
            "a gang that " + gang.controller() + " places/" + gang.ticket(),
            "",
            shape,
            now / 1_000 - gang.waitedMs(),
            gang.estimates());
    heard.put(gang.controller(), new Heard(gang, request, now));
    highestTicket = Math.max(highestTicket, gang.ticket());
  }

  /** Ends a gang's turn, so that one whose reservations keep failing holds up nobody for good. */
  void gotDevices(GangRun gang) {
    if (gang.equals(announced)) {
      announced = null;
    }
  }

  /** Returns the other controllers' oldest gangs, in the order of their turns. */
  List<GangPlacer.Rival> rivals() {
    dropExpired();
    return heard.values().stream()
        .sorted(Comparator.comparingLong(each -> each.gang().ticket()))
        .map(
            each ->
                new GangPlacer.Rival(
                    each.request(),
                    Set.copyOf(each.gang().nodes()),
                    announced != null && comesAfterOurs(each.gang()) ? announced.id() : null))
        .toList();
  }

  /** Tells the others of the oldest waiting gang that could run. Call it once a second. */
  void announce() {
    dropExpired();
    List<GangRun> waiting =
        gangs.stream()
            .filter(gang -> gang.phase == GangRun.Phase.WAITING)
            .limit(PlanningLoop.PLANNED_PER_TENANT)
            .toList();
    List<NodeProfile> up = waiting.isEmpty() ? List.of() : nodesUp();
    for (GangRun gang : waiting) {
      JobSpec spec = gang.assignment.spec();
      List<NodeProfile> usable =
          up.stream()
              .filter(node -> node.roomFor(spec) > 0)
              .limit(Math.max(MAX_NODES_NAMED, spec.worldSize()))
              .toList();
      if (usable.stream().mapToInt(node -> node.roomFor(spec)).sum() >= spec.worldSize()) {
        announce(gang, usable, controllersOver(usable, up));
        return;
      }
    }
    announced = null;
  }

  private void announce(GangRun gang, List<NodeProfile> usable, Set<String> others) {
    if (!gang.equals(announced)) {
      announced = gang;
      ticket = ++highestTicket;
    }
    JobSpec spec = gang.assignment.spec();
    OldestGang oldest =
        new OldestGang(
            name,
            ticket,
            (parts.loop().nowMicros() - gang.sinceMicros) / 1_000,
            spec.worldSize(),
            spec.devicesEach(),
            times.estimates(spec),
            usable.stream().map(NodeProfile::name).toList());
    others.forEach(other -> parts.calls().ask(other, oldest, Reply.ignored()));
  }

  /** Returns the controllers of these nodes' sites, the coordinator, and any that has spoken. */
  private Set<String> controllersOver(List<NodeProfile> usable, List<NodeProfile> up) {
    Set<String> sites = usable.stream().map(NodeProfile::site).collect(Collectors.toSet());
    Set<String> others = new TreeSet<>(heard.keySet());
    for (NodeProfile node : up.stream().sorted(Comparator.comparing(NodeProfile::name)).toList()) {
      if (sites.remove(node.site()) || parts.isCoordinator(node.name())) {
        others.add(node.name());
      }
    }
    others.remove(name);
    return others;
  }

  private boolean comesAfterOurs(OldestGang other) {
    return other.ticket() == ticket
        ? other.controller().compareTo(name) > 0
        : other.ticket() > ticket;
  }

  private List<NodeProfile> nodesUp() {
    return parts.servers().get().stream()
        .filter(server -> server.unavailable().isEmpty())
        .map(NodeView::profile)
        .toList();
  }

  private void dropExpired() {
    heard.values().removeIf(each -> parts.loop().nowMicros() - each.atMicros() > EXPIRY_MICROS);
  }
}
