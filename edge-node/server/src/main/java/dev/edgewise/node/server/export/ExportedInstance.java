package dev.edgewise.node.server.export;

import java.util.List;
import java.util.Map;

/**
 * Finished jobs in the JSON format of {@code edgewise replay jobs}, with one server per slot.
 *
 * @param observedCost the weighted response time that these jobs really had, in ticks
 * @param unreachable homes whose jobs are missing
 */
public record ExportedInstance(
    String tick,
    String assumes,
    long observedCost,
    List<String> unreachable,
    List<Server> servers,
    List<Task> jobs) {

  /** One slot. */
  public record Server(String id) {}

  /** One job, with its times on each server that could have run it. */
  public record Task(
      String id,
      long release,
      int weight,
      Map<String, Long> processing,
      Map<String, Long> upload,
      Map<String, Long> download) {}
}
