package dev.edgewise.algorithms.ondisc.model;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;

/** Instances built to defeat one rule each. The ratio grows without limit in the parameter. */
public final class HardFamilies {
  private HardFamilies() {}

  /** Against nearest: a burst at one site, while equal servers stand idle one tick away. */
  public static Instance crowdedSite(int servers) {
    Ticks delay = Ticks.of(servers, server -> server == 0 ? 0 : 1);
    List<Job> jobs = new ArrayList<>();
    for (int index = 0; index < 50 * servers; index++) {
      jobs.add(new Job("j" + index, 0, 1, Ticks.of(servers, server -> 10), delay, delay));
    }
    return new Instance(RandomInstances.edgeServers(servers), jobs);
  }

  /**
   * Against a dispatcher blind to run time: well-spaced jobs, each slow where the rule sends it.
   */
  public static Instance slowWhereSent(int slowness, IntToLongFunction serverOfJob) {
    List<Job> jobs = new ArrayList<>();
    for (int index = 0; index < 10; index++) {
      long sentTo = serverOfJob.applyAsLong(index);
      add(jobs, (long) index * slowness, 1, Ticks.of(2, server -> server == sentTo ? slowness : 1));
    }
    return new Instance(RandomInstances.edgeServers(2), jobs);
  }

  /** Against first come, first served: one long light job, then a stream of short heavy ones. */
  public static Instance convoy(int length) {
    List<Job> jobs = new ArrayList<>();
    add(jobs, 0, 1, Ticks.of(length));
    for (int tick = 1; tick <= length; tick++) {
      add(jobs, tick, length, Ticks.of(1));
    }
    return new Instance(RandomInstances.edgeServers(1), jobs);
  }

  /**
   * Against earliest finish: a long light job scares short heavy ones away from the fast server.
   */
  public static Instance scarecrow(int length) {
    List<Job> jobs = new ArrayList<>();
    add(jobs, 0, 1, Ticks.of(2L * length, 0));
    add(jobs, 1, 100L * length, Ticks.of(1, length));
    return new Instance(RandomInstances.edgeServers(2), jobs);
  }

  /**
   * Against OnDisc at speed 1: it spreads a burst, then a stream keeps server 0 from catching up.
   */
  public static Instance burstThenStream(int burst) {
    List<Job> jobs = new ArrayList<>();
    for (int index = 0; index < burst; index++) {
      add(jobs, 0, 1, Ticks.of(1, 1));
    }
    for (int tick = 0; tick < 10 * burst * burst; tick++) {
      add(jobs, tick, 1, Ticks.of(1, 0));
    }
    return new Instance(RandomInstances.edgeServers(2), jobs);
  }

  private static void add(List<Job> jobs, long release, long weight, Ticks processing) {
    Ticks none = Ticks.zero(processing.servers());
    jobs.add(new Job("j" + jobs.size(), release, weight, processing, none, none));
  }
}
