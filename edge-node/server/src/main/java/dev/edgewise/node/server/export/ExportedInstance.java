package dev.edgewise.node.server.export;

import java.util.List;
import java.util.Map;

/**
 * Finished jobs in the JSON format of {@code edgewise replay jobs}, with one server for each node.
 *
 * @param observedCost the weighted response time that these jobs really had, in ticks
 * @param unreachable homes whose jobs are missing
 */
public record ExportedInstance(
    String tick,
    String assumes,
    long observedCost,
    Live live,
    List<String> unreachable,
    List<Server> servers,
    List<Task> jobs) {

  /** How the jobs were really scheduled, and what that cost each tenant. */
  public record Live(String policy, double fairness, Map<String, Long> costByTenant) {}

  /** One node. */
  public record Server(String id, int slots, double speed) {}

  /**
   * One job, with its times on each server that could have run it.
   *
   * @param requested its estimate; 0 if it had none
   */
  public record Task(
      String id,
      long release,
      int weight,
      String tenant,
      String kind,
      int cpus,
      long requested,
      Map<String, Long> processing,
      Map<String, Long> upload,
      Map<String, Long> download) {}
}
