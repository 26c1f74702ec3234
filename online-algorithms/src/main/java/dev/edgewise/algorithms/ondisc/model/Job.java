package dev.edgewise.algorithms.ondisc.model;

import java.util.List;
import java.util.stream.IntStream;

/**
 * A job, of which nothing is known before its release. In the literature's symbols the first
 * components after the id are r, w, p, u and d.
 *
 * @param processing its running time on each server; 0 where it cannot run
 */
public record Job(
    String id,
    long release,
    long weight,
    Ticks processing,
    Ticks upload,
    Ticks download,
    Description description) {
  public static final long MAX_WEIGHT = 1_000_000_000;

  /**
   * What a job's owner says of it, which a policy may see even while sizes are hidden.
   *
   * @param kind groups jobs of like size. Kinds that agree up to their last slash are related.
   * @param cpus the slots that it holds on one server
   * @param requested the running time that was asked for, at speed 1; 0 if none was
   */
  public record Description(String tenant, String kind, int cpus, long requested) {
    public static final Description NONE = new Description("default", "", 1, 0);

    public Description {
      if (cpus < 1 || cpus > Server.MAX_SLOTS) {
        throw new IllegalArgumentException(
            "cpus must be from 1 to %d, not %d".formatted(Server.MAX_SLOTS, cpus));
      }
      if (requested < 0 || requested > Ticks.MAX) {
        throw new IllegalArgumentException(
            "requested must be from 0 to %d, not %d".formatted(Ticks.MAX, requested));
      }
    }
  }

  public Job {
    if (release < 0 || release > Ticks.MAX) {
      throw new IllegalArgumentException(
          "release must be from 0 to %d, not %d".formatted(Ticks.MAX, release));
    }
    if (weight < 1 || weight > MAX_WEIGHT) {
      throw new IllegalArgumentException(
          "weight must be from 1 to %d, not %d".formatted(MAX_WEIGHT, weight));
    }
    if (upload.servers() != processing.servers() || download.servers() != processing.servers()) {
      throw new IllegalArgumentException(
          "processing, upload and download must cover the same servers");
    }
    if (IntStream.range(0, processing.servers()).allMatch(server -> processing.on(server) == 0)) {
      throw new IllegalArgumentException("no server can run it");
    }
  }

  /** A job of one slot, with nothing said of it. */
  public Job(String id, long release, long weight, Ticks processing, Ticks upload, Ticks download) {
    this(id, release, weight, processing, upload, download, Description.NONE);
  }

  public boolean runsOn(int server) {
    return processing.on(server) > 0;
  }

  /** Throws {@link IllegalArgumentException} if it has a time for a server with too few slots. */
  public void requireRoom(List<Server> servers) {
    int cpus = description.cpus();
    for (int index = 0; cpus > 1 && index < servers.size(); index++) {
      Server server = servers.get(index);
      if (runsOn(index) && server.queue() && server.slots() < cpus) {
        throw new IllegalArgumentException(
            "job %s needs %d cpus, but has a time for server %s, whose slots are %d"
                .formatted(id, cpus, server.id(), server.slots()));
      }
    }
  }

  /** When it would reach the server. */
  public long arrival(int server) {
    return release + upload.on(server);
  }

  /** Its response time if it had the server to itself. */
  public long soloTime(int server) {
    return upload.on(server) + processing.on(server) + download.on(server);
  }
}
