package dev.edgewise.node.core.gang;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.node.core.peers.NodeView;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.node.ImageStock;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Shows the {@link GangPlacer} a snapshot whenever something has changed, one round at a time. */
final class PlanningLoop {
  static final int PLANNED_PER_TENANT = 256;

  /** A slot with less work than this is as good as free. */
  private static final long BUSY_MICROS = 1_000_000;

  /** How long a node's reports may go on showing a worker that has been told to go. */
  private static final long STALE_CLAIM_MICROS = 1_000_000;

  private final GangController.Parts parts;
  private final OtherControllers others;
  private final Map<SpinPool.Device, Long> freedAt = new HashMap<>();
  private final GangTimes times;
  private final Collection<GangRun> gangs;
  private final BiConsumer<GangPlacer.Snapshot, GangPlacer.Plan> applyPlan;
  private boolean underWay;
  private boolean wanted;

  /** The gangs are a live view, oldest first. */
  PlanningLoop(
      GangController.Parts parts,
      GangTimes times,
      OtherControllers others,
      Collection<GangRun> gangs,
      BiConsumer<GangPlacer.Snapshot, GangPlacer.Plan> applyPlan) {
    this.parts = parts;
    this.times = times;
    this.others = others;
    this.gangs = gangs;
    this.applyPlan = applyPlan;
  }

  void request() {
    wanted = true;
    if (!underWay) {
      underWay = true;
      parts.loop().later(this::round);
    }
  }

  /** Counts a gang's devices as free at once, although their nodes have yet to say so. */
  void freed(GangAllocation allocation) {
    allocation.grant().devices().forEach(device -> freedAt.put(device, parts.loop().nowMicros()));
  }

  /** Believes the nodes again about devices that could not be reserved. */
  void refused(GangAllocation allocation) {
    allocation.grant().devices().forEach(freedAt::remove);
  }

  private void round() {
    wanted = false;
    GangPlacer.Snapshot snapshot = snapshot();
    parts
        .background()
        .run(
            () -> parts.gangPlacer().plan(snapshot),
            Reply.of(
                plan -> {
                  applyPlan.accept(snapshot, plan);
                  next();
                },
                failure -> next()));
  }

  private void next() {
    underWay = false;
    if (wanted) {
      request();
    }
  }

  private GangPlacer.Snapshot snapshot() {
    long now = parts.loop().nowMicros();
    List<GangPlacer.Request> waiting = new ArrayList<>();
    List<GangPlacer.Holder> holders = new ArrayList<>();
    Map<String, Integer> planned = new HashMap<>();
    // The highest priorities must be seen, however many others are ahead of them.
    Set<GangRun> seen =
        gangs.stream()
            .filter(gang -> gang.phase == GangRun.Phase.WAITING && gang.notBeforeMicros <= now)
            .sorted(
                Comparator.comparingInt(
                    gang -> -requireNonNullElse(gang.assignment.spec().priority(), 0)))
            .filter(
                gang ->
                    planned.merge(gang.assignment.tenant(), 1, Integer::sum) <= PLANNED_PER_TENANT)
            .collect(Collectors.toSet());
    for (GangRun gang : gangs) {
      if (gang.holdsDevices()) {
        holders.add(
            new GangPlacer.Holder(
                request(gang),
                gang.allocation().grant(),
                gang.allocatedMicros / 1_000,
                gang.allocation().estimateMs()));
      } else if (seen.contains(gang)) {
        waiting.add(request(gang));
      }
    }
    return new GangPlacer.Snapshot(
        now / 1_000, parts.profile().site(), hosts(), waiting, holders, others.rivals());
  }

  List<GangPlacer.Host> hosts() {
    freedAt.values().removeIf(at -> parts.loop().nowMicros() - at > STALE_CLAIM_MICROS);
    return parts.servers().get().stream()
        .filter(server -> server.unavailable().isEmpty())
        .map(this::host)
        .toList();
  }

  private GangPlacer.Request request(GangRun gang) {
    return new GangPlacer.Request(
        gang.id(),
        gang.assignment.tenant(),
        gang.assignment.spec(),
        gang.sinceMicros / 1_000,
        times.estimates(gang.assignment.spec()));
  }

  private GangPlacer.Host host(NodeView server) {
    List<Integer> devices = server.profile().devices();
    Map<Integer, Long> backlogs = new TreeMap<>();
    Map<Integer, Long> claims = new TreeMap<>();
    for (int slot = 0; slot < devices.size(); slot++) {
      long backlog = server.quote(slot, new Demand(1, 1, 0, 0)).backlog();
      backlog = Math.max(backlog, server.pinnedMicros(slot));
      if (slot < server.gpuMicros().size()) {
        backlog = Math.max(backlog, server.gpuMicros().get(slot) - server.gangMicros(slot));
      }
      if (backlog > BUSY_MICROS) {
        backlogs.put(devices.get(slot), backlog / 1_000);
      }
      long claim = server.gangMicros(slot);
      if (claim > 0
          && !freedAt.containsKey(
              new SpinPool.Device(server.profile().name(), devices.get(slot)))) {
        claims.put(devices.get(slot), claim / 1_000);
      }
    }
    NodeProfile profile = server.profile();
    ImageStock images = server.images();
    return new GangPlacer.Host(profile, backlogs, claims, image -> profile.canGet(image, images));
  }
}
