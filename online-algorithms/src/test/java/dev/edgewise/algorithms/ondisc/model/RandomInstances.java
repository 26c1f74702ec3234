package dev.edgewise.algorithms.ondisc.model;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Seeded instances on unrelated servers: each job's time on each server is drawn on its own. */
public record RandomInstances(int edges, boolean cloud, int maxWork, int maxDelay, int maxGap) {
  /** Any of the shapes that small tests should meet: crowded or idle, with or without delays. */
  public static Instance anySmall(long seed, int maxJobs) {
    SplittableRandom random = new SplittableRandom(seed);
    RandomInstances shape =
        new RandomInstances(
            random.nextInt(1, 4),
            random.nextBoolean(),
            random.nextInt(1, 30),
            random.nextInt(12),
            random.nextInt(8));
    return shape.draw(random.nextLong(), random.nextInt(1, maxJobs + 1));
  }

  public static Instance withoutUploads(Instance instance) {
    Ticks none = Ticks.zero(instance.servers().size());
    return new Instance(
        instance.servers(),
        instance.jobs().stream()
            .map(
                job ->
                    new Job(
                        job.id(),
                        job.release(),
                        job.weight(),
                        job.processing(),
                        none,
                        job.download()))
            .toList());
  }

  /** Gives each edge server up to this many slots, and each job any width that fits them all. */
  public static Instance withSlots(Instance instance, int most, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    List<Server> servers =
        instance.servers().stream()
            .map(server -> new Server(server.id(), server.queue(), random.nextInt(most) + 1, 1))
            .toList();
    List<Job> jobs = new ArrayList<>();
    for (Job job : instance.jobs()) {
      int room =
          IntStream.range(0, servers.size())
              .filter(job::runsOn)
              .map(server -> servers.get(server).slots())
              .min()
              .orElseThrow();
      Job.Description wide = new Job.Description("default", "", random.nextInt(room) + 1, 0);
      jobs.add(
          new Job(
              job.id(),
              job.release(),
              job.weight(),
              job.processing(),
              job.upload(),
              job.download(),
              wide));
    }
    return new Instance(servers, jobs);
  }

  public static List<Server> edgeServers(int count) {
    return IntStream.range(0, count).mapToObj(index -> new Server("s" + index, true)).toList();
  }

  public Instance draw(long seed, int count) {
    SplittableRandom random = new SplittableRandom(seed);
    List<Server> servers = new ArrayList<>(edgeServers(edges));
    if (cloud) {
      servers.add(new Server("cloud", false));
    }
    List<Job> jobs = new ArrayList<>();
    long release = 0;
    for (int index = 0; index < count; index++) {
      release += random.nextInt(maxGap + 1);
      int allowed = random.nextInt(servers.size());
      IntToLongFunction work =
          server -> server == allowed || random.nextInt(5) > 0 ? random.nextInt(1, maxWork + 1) : 0;
      IntToLongFunction delay =
          server -> random.nextLong(maxDelay + 1) + (server == edges ? maxWork / 2 : 0);
      jobs.add(
          new Job(
              "j" + index,
              release,
              random.nextInt(1, 11),
              Ticks.of(servers.size(), work),
              Ticks.of(servers.size(), delay),
              Ticks.of(servers.size(), delay)));
    }
    return new Instance(servers, jobs);
  }
}
