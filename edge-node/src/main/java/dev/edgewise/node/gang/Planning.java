package dev.edgewise.node.gang;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.node.protocol.Reply;
import dev.edgewise.node.protocol.Server;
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

/** Shows the {@link Seating} a snapshot whenever something has changed, one round at a time. */
final class Planning {
  private static final int PLANNED_PER_TENANT = 256;

  /** A slot with less work than this is as good as free. */
  private static final long BUSY_MICROS = 1_000_000;

  private final Marshal.Parts parts;
  private final GangTimes times;
  private final Collection<GangRun> gangs;
  private final BiConsumer<Seating.Scene, Seating.Plan> carryOut;
  private boolean underWay;
  private boolean wanted;

  /** The gangs are a live view, oldest first. */
  Planning(
      Marshal.Parts parts,
      GangTimes times,
      Collection<GangRun> gangs,
      BiConsumer<Seating.Scene, Seating.Plan> carryOut) {
    this.parts = parts;
    this.times = times;
    this.gangs = gangs;
    this.carryOut = carryOut;
  }

  void request() {
    wanted = true;
    if (!underWay) {
      underWay = true;
      parts.loop().later(this::round);
    }
  }

  private void round() {
    wanted = false;
    Seating.Scene scene = scene();
    parts
        .sideline()
        .run(
            () -> parts.seating().plan(scene),
            Reply.of(
                plan -> {
                  carryOut.accept(scene, plan);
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

  private Seating.Scene scene() {
    long now = parts.loop().nowMicros();
    List<Seating.Applicant> waiting = new ArrayList<>();
    List<Seating.Holder> holders = new ArrayList<>();
    Map<String, Integer> planned = new HashMap<>();
    // The highest priorities must be seen, however many others are ahead of them.
    Set<GangRun> seen =
        gangs.stream()
            .filter(gang -> gang.phase == GangRun.Phase.WAITING && gang.notBeforeMicros <= now)
            .sorted(
                Comparator.comparingInt(
                    gang -> -requireNonNullElse(gang.order.spec().priority(), 0)))
            .filter(
                gang -> planned.merge(gang.order.tenant(), 1, Integer::sum) <= PLANNED_PER_TENANT)
            .collect(Collectors.toSet());
    for (GangRun gang : gangs) {
      if (gang.holdsDevices()) {
        holders.add(
            new Seating.Holder(
                applicant(gang),
                gang.crew().grant(),
                gang.seatedMicros / 1_000,
                gang.crew().estimateMs()));
      } else if (seen.contains(gang)) {
        waiting.add(applicant(gang));
      }
    }
    return new Seating.Scene(now / 1_000, hosts(), waiting, holders);
  }

  List<Seating.Host> hosts() {
    return parts.servers().get().stream()
        .filter(server -> server.unavailable().isEmpty())
        .map(Planning::host)
        .toList();
  }

  private Seating.Applicant applicant(GangRun gang) {
    return new Seating.Applicant(
        gang.id(),
        gang.order.tenant(),
        gang.order.spec(),
        gang.sinceMicros / 1_000,
        times.estimates(gang.order.spec()));
  }

  private static Seating.Host host(Server server) {
    List<Integer> devices = server.profile().devices();
    Map<Integer, Long> backlogs = new TreeMap<>();
    for (int slot = 0; slot < devices.size(); slot++) {
      long backlog = server.quote(slot, new Demand(1, 1, 0, 0)).backlog();
      if (backlog > BUSY_MICROS) {
        backlogs.put(devices.get(slot), backlog / 1_000);
      }
    }
    return new Seating.Host(server.profile(), backlogs);
  }
}
