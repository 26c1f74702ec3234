package dev.edgewise.coordinator.consolidation;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.learning.consolidation.Cluster;
import dev.edgewise.learning.consolidation.Simulation;
import dev.edgewise.node.core.port.SettingChecks;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The hosts that a coordinator consolidates, and its commands. docs/algorithms/consolidation.md has
 * each.
 */
public record ConsolidationConfig(
    List<Host> hosts,
    Duration slot,
    Integer warmUp,
    Integer maxMoves,
    Double shortagePenalty,
    Double moveCost,
    List<String> migrate,
    List<String> sleep,
    List<String> wake,
    List<String> locate,
    Duration timeout) {
  private static final int MAX_HOSTS = 500;
  private static final int MAX_MOVES = 100;
  private static final int MAX_WATTS = 1_000_000;

  /** Without a memory, any number of VMs fit. */
  public record Host(
      String name,
      Double cpus,
      @Nullable ByteSize memory,
      Double idleWatts,
      Double peakWatts,
      Double sleepWatts,
      boolean alwaysOn) {
    public Host {
      check(name != null, "each host needs a name");
      Admin.checkName("a host's name", name);
      check(
          cpus != null && cpus >= 0.01 && cpus <= 10_000,
          "the host " + name + " needs cpus, from 0.01 to 10000");
      idleWatts = requireNonNullElse(idleWatts, 250.0);
      peakWatts = requireNonNullElse(peakWatts, 500.0);
      sleepWatts = requireNonNullElse(sleepWatts, 50.0);
      check(
          sleepWatts >= 0
              && sleepWatts < idleWatts
              && idleWatts <= peakWatts
              && peakWatts <= MAX_WATTS,
          "the host %s needs 0 <= sleepWatts < idleWatts <= peakWatts <= %d, not %s, %s and %s"
              .formatted(name, MAX_WATTS, sleepWatts, idleWatts, peakWatts));
    }
  }

  public ConsolidationConfig {
    check(
        hosts != null && !hosts.isEmpty() && hosts.size() <= MAX_HOSTS,
        "hosts must list from 1 to " + MAX_HOSTS);
    Set<String> names = new HashSet<>();
    hosts.forEach(host -> check(names.add(host.name()), "two hosts are named " + host.name()));
    slot = requireNonNullElse(slot, Duration.ofMinutes(5));
    timeout = requireNonNullElse(timeout, Duration.ofMinutes(10));
    check(
        Stream.of(slot, timeout)
            .allMatch(time -> time.toSeconds() >= 1 && time.compareTo(Duration.ofDays(1)) <= 0),
        "slot and timeout must be from 1s to 1d");
    warmUp = requireNonNullElse(warmUp, Simulation.WARM_UP);
    maxMoves = requireNonNullElse(maxMoves, 10);
    SettingChecks.checkRange("consolidation.warmUp", warmUp, 1, 10_000);
    SettingChecks.checkRange("consolidation.maxMoves", maxMoves, 1, MAX_MOVES);
    shortagePenalty = requireNonNullElse(shortagePenalty, Cluster.SHORTAGE_PENALTY);
    moveCost = requireNonNullElse(moveCost, Cluster.MOVE_COST);
    check(
        Stream.of(shortagePenalty, moveCost).allMatch(cost -> cost > 0 && cost <= MAX_WATTS),
        "shortagePenalty and moveCost must be above 0 and at most " + MAX_WATTS);
    migrate = command("migrate", migrate, "{vm}", "{to}");
    sleep = command("sleep", sleep, "{host}");
    wake = command("wake", wake, "{host}");
    locate = command("locate", locate, "{vm}", "{host}");
    check(
        migrate.isEmpty() == sleep.isEmpty() && sleep.isEmpty() == wake.isEmpty(),
        "give all of migrate, sleep and wake, or none");
  }

  private static List<String> command(String key, @Nullable List<String> words, String... needed) {
    if (words == null || words.isEmpty()) {
      return List.of();
    }
    check(
        !words.get(0).contains("{"),
        key + " must start with a fixed program, and have each argument as an item of its own");
    for (String name : needed) {
      check(
          words.stream().anyMatch(word -> word.contains(name)),
          key + " needs \"" + name + "\" in an argument");
    }
    return words;
  }

  private static void check(boolean holds, String complaint) {
    if (!holds) {
      throw new IllegalArgumentException("consolidation: " + complaint);
    }
  }
}
