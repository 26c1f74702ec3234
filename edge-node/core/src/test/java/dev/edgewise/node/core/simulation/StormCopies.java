package dev.edgewise.node.core.simulation;

import dev.edgewise.node.core.copies.Copies;
import dev.edgewise.node.core.peers.RunOwners;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.peer.Takeover;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/**
 * The part of a {@link Storm} in which homes have standbys: sites, long cuts, disks that are lost
 * for good, and a second failure in the middle of a takeover.
 */
final class StormCopies {
  private static final long SECOND = 1_000_000;

  /** The faults that the story itself brings about and heals. */
  interface Faults {
    void crash(SimNode node, long downMicros, boolean losingItsDisk);

    void breakFor(long micros, Runnable heal);
  }

  private final SimFleet fleet;
  private final Random random;
  private final List<SimNode> nodes;
  private final Faults faults;
  int secondFailures;

  StormCopies(SimFleet fleet, Random random, List<SimNode> nodes, Faults faults) {
    this.fleet = fleet;
    this.random = random;
    this.nodes = nodes;
    this.faults = faults;
  }

  /** Call it before the nodes start. */
  void configure(boolean mild, boolean mayHaveTwoSites) {
    Duration takeOverAfter =
        mild ? Duration.ofSeconds(10) : Duration.ofMillis(random.nextInt(3_000));
    nodes.forEach(
        node ->
            node.settings.copies =
                new Copies.Settings(2, takeOverAfter, takeOverAfter.plusSeconds(5), 64 << 20));
    if (mayHaveTwoSites && random.nextInt(4) == 0) {
      fleet.node("n1").settings.site = "other";
    }
  }

  void plan(long lengthMicros, boolean losesDisks) {
    for (int count = 1 + random.nextInt(2); count > 0; count--) {
      fleet.time.after(
          3 * SECOND + random.nextLong(lengthMicros - 3 * SECOND),
          () -> {
            SimNode home = nodes.get(random.nextInt(nodes.size()));
            String standby = home.copies().standby();
            strike(home, 7 * SECOND + random.nextLong(20 * SECOND), losesDisks);
            if (standby != null && random.nextInt(3) == 0) {
              strikeDuringTakeover(fleet.node(standby), fleet.time.now() + 15 * SECOND, losesDisks);
            }
          });
    }
  }

  private void strike(SimNode node, long micros, boolean losesDisks) {
    SimLoop process = node.loop;
    switch (random.nextInt(losesDisks ? 6 : 4)) {
      case 0, 1 -> faults.breakFor(micros, fleet.isolate(node));
      case 2 -> {
        process.freeze();
        faults.breakFor(micros, process::thaw);
      }
      case 3 -> faults.crash(node, micros, false);
      default -> {
        boolean backSoon = random.nextBoolean();
        if (process.isAlive() && !backSoon && random.nextInt(3) == 0) {
          fleet.time.after(6 * SECOND, () -> orderTakeover(node));
        }
        faults.crash(node, backSoon ? random.nextLong(3 * SECOND) : micros, true);
      }
    }
  }

  private void strikeDuringTakeover(SimNode standby, long untilMicros, boolean losesDisks) {
    if (standby.isUp() && String.valueOf(standby.copies().note()).startsWith("is taking over")) {
      secondFailures++;
      SimNode victim = random.nextInt(4) == 0 ? nodes.get(random.nextInt(nodes.size())) : standby;
      faults.breakFor(
          random.nextLong(SECOND), () -> strike(victim, random.nextLong(15 * SECOND), losesDisks));
    } else if (fleet.time.now() < untilMicros) {
      faults.breakFor(SECOND / 20, () -> strikeDuringTakeover(standby, untilMicros, losesDisks));
    }
  }

  /** The operator is right that it is dead, but cannot know which nodes are in reach. */
  private void orderTakeover(SimNode dead) {
    SimNode at = nodes.get(random.nextInt(nodes.size()));
    if (!dead.isUp()
        && nodes.stream()
            .filter(SimNode::isUp)
            .allMatch(node -> node.equals(at) || at.peers.memberUp(node.name).isPresent())
        && nodes.stream().filter(node -> !node.isUp()).count() == 1) {
      at.loop.run(() -> at.core.takeovers().order(dead.name, Reply.ignored()));
    }
  }

  /** Returns the takeovers whose jobs are on some disk. */
  List<Takeover> takeovers() {
    return nodes.stream().flatMap(node -> node.notes().under(RunOwners.TAKEN).stream()).toList();
  }
}
