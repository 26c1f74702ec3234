package dev.edgewise.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.List;

/**
 * Why a job went where it did, and what it waits for.
 *
 * @param status one sentence on what the job is doing or waiting for now
 * @param policy the rule that chose among the quotes
 * @param quotes the servers' quotes at its latest dispatch, cheapest first
 * @param quotesOmitted how many dearer quotes were not kept
 * @param excluded the nodes that could not take it
 */
public record Explanation(
    Job job,
    String status,
    String policy,
    List<ServerQuote> quotes,
    int quotesOmitted,
    List<Excluded> excluded) {

  /**
   * What one slot would add to the total weighted response time.
   *
   * @param delayToOthers the run time times the weight of the jobs that it would pass
   * @param cost weight times (upload + wait + run + download), plus delay to others
   * @param age how old the queue summary behind it was; zero for the home's own slots
   */
  public record ServerQuote(
      String node,
      int slot,
      boolean chosen,
      Duration upload,
      @JsonProperty("wait") Duration waiting,
      Duration run,
      Duration download,
      Duration delayToOthers,
      Duration cost,
      Duration age) {}

  /** A node that gave no quote. */
  public record Excluded(String node, String reason) {}
}
