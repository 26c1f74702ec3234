package dev.edgewise.algorithms.ondisc.model;

import java.util.stream.IntStream;

/**
 * A job, all of which becomes known at its release. In the literature's symbols the components are
 * r, w, p, u and d.
 *
 * @param processing its running time on each server; 0 where it cannot run
 */
public record Job(
    String id, long release, long weight, Ticks processing, Ticks upload, Ticks download) {
  public static final long MAX_WEIGHT = 1_000_000_000;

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

  public boolean runsOn(int server) {
    return processing.on(server) > 0;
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
