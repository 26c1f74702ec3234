package dev.edgewise.node.core.simulation;

import dev.edgewise.api.Job;
import dev.edgewise.node.core.peers.PeerSampler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** Real cores over an in-memory network and disks, all driven from one seed. */
public final class SimFleet {
  public final Timeline time = new Timeline();
  public final SimNetwork network;

  public final SimCloud cloud = new SimCloud(this);
  final Random random;
  final Promises promises = new Promises(this::nodes);

  private final Map<String, SimNode> nodes = new LinkedHashMap<>();
  private final Map<String, List<SimNode>> sites = new HashMap<>();
  Consumer<Job> ended = job -> {};
  public boolean checksPromises = true;

  public SimFleet(long seed) {
    // Neighbouring seeds would otherwise begin with nearly the same numbers.
    random = new Random(new SplittableRandom(seed).nextLong());
    network = new SimNetwork(time, random);
  }

  /** Lets two homes have jobs of one id, by which the promises could then not tell them apart. */
  public void allowNamesakes() {
    checksPromises = false;

    promises.hasNamesakes = true;
  }

  /** Starts a node, and lets it meet the others. */
  public SimNode start(String name, Consumer<SimNode.Settings> configure) {
    SimNode node = add(name);
    configure.accept(node.settings);
    node.start();
    time.runFor(Duration.ofSeconds(2));
    return node;
  }

  public SimNode start(String name) {
    return start(name, defaults -> {});
  }

  /**
   * Tells each node of the others, as a fleet's roster does. Other sites are not met without it.
   */
  public void introduce() {
    nodes.values().forEach(this::introduce);
  }

  void introduce(SimNode node) {
    sites.clear();
    node.peers
        .sampler()
        .follow(
            nodes.values().stream()
                .filter(other -> !other.equals(node))
                .map(other -> new PeerSampler.Member(other.name, other.settings.site, false))
                .toList());
  }

  SimNode add(String name) {
    sites.clear();
    return nodes.computeIfAbsent(name, same -> new SimNode(this, name));
  }

  List<SimNode> site(String site) {
    return sites.computeIfAbsent(
        site,
        first -> nodes.values().stream().filter(node -> node.settings.site.equals(site)).toList());
  }

  SimNode node(String name) {
    return nodes.get(name);
  }

  Collection<SimNode> nodes() {
    return nodes.values();
  }

  /** Cuts a node off from all others. The result heals it. */
  public Runnable isolate(SimNode node) {
    List<Runnable> heals = new ArrayList<>();
    for (String other : nodes.keySet()) {
      heals.add(network.cut(node.name, other));
      heals.add(network.cut(other, node.name));
    }
    return () -> heals.forEach(Runnable::run);
  }

  /** Returns every launch of a job, in order. */
  public List<SimDriver.Start> starts(String job) {
    return promises.starts(job);
  }

  /** Runs until every job is final and every worker has let go, or fails. */
  public void settle(Duration longest) {
    if (!time.runUntil(
        () ->
            nodes.values().stream().allMatch(SimNode::isSettled)
                && cloud.isEmpty()
                && (!checksPromises || promises.unsettled().findAny().isEmpty()),
        longest)) {
      throw new AssertionError(
          "work is left after "
              + longest
              + " on "
              + nodes.values().stream()
                  .filter(node -> !node.isSettled())
                  .map(SimNode::describe)
                  .toList()
              + promises.unsettled().toList()
              + (cloud.isEmpty() ? "" : ", and in the cloud"));
    }
  }
}
