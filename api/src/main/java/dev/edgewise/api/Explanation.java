package dev.edgewise.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Why a job went where it did, and what it waits for.
 *
 * @param status one sentence on what the job is doing or waiting for now
 * @param policy the rule that chose among the quotes
 * @param quotes the servers' quotes at its latest dispatch, cheapest first
 * @param quotesOmitted how many dearer quotes were not kept
 * @param excluded the nodes that could not take it
 * @param forecasts what each node's quotes rested on
 */
public record Explanation(
    Job job,
    String status,
    String policy,
    List<ServerQuote> quotes,
    int quotesOmitted,
    List<Excluded> excluded,
    List<Forecasts> forecasts) {

  /**
   * What one slot would add to the total weighted response time.
   *
   * @param delayToOthers the run time times the weight of the jobs that it would pass
   * @param money what a cloud machine's price is worth, at the operator's exchange rate
   * @param cost weight times (upload + wait + run + download), plus delay to others and money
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
      Duration money,
      Duration cost,
      Duration age) {}

  /**
   * What was expected of one node. A quote counts each mean plus a multiple of its error.
   *
   * @param roundTrip null for the home itself
   * @param inputs the time for the job's inputs to get there, and for a call's cold start; null if
   *     it needs neither
   */
  public record Forecasts(
      String node,
      TimeForecast run,
      @Nullable TimeForecast roundTrip,
      @Nullable TimeForecast inputs) {}

  /** A node that gave no quote. */
  public record Excluded(String node, String reason) {}
}
