package dev.edgewise.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A node as another node, or it itself, sees it.
 *
 * @param url its HTTP address
 * @param bridgePort the port of its TCP event-bus bridge, on the host of {@code url}
 * @param gpus the indices of those that it offers to jobs
 * @param speed relative to the machine that estimates are written for
 * @param commands whether it runs operating-system commands
 * @param memoryInUse declared by its running and paused jobs
 * @param backlog the expected work left in all its slots
 * @param age how old these figures are
 * @param roundTrip the measured delay to it and back; null before the first measurement
 * @param roundTripForecast the same, with its error and age; null for the answering node too
 * @param runTimeError the error of its run-time forecasts as a share of their means, averaged over
 *     its recent kinds; null until it has run one twice
 * @param runTimeAge the time since it last measured a run; null if it never has
 * @param note what an operator should know of it, such as that it needs an upgrade or was taken
 *     over
 * @param copies how many nodes hold the jobs that it accepts now
 * @param standby the node that copies its jobs, if one does
 */
public record NodeInfo(
    String name,
    String site,
    State state,
    String url,
    int bridgePort,
    String policy,
    int slots,
    List<Integer> gpus,
    double speed,
    Map<String, String> labels,
    boolean commands,
    List<String> handlers,
    ByteSize memory,
    ByteSize memoryInUse,
    int queued,
    int running,
    int paused,
    Duration backlog,
    Duration age,
    @Nullable Duration roundTrip,
    @Nullable TimeForecast roundTripForecast,
    @Nullable Double runTimeError,
    @Nullable Duration runTimeAge,
    @Nullable String note,
    int copies,
    @Nullable String standby) {
  public NodeInfo {
    copies = Math.max(1, copies); // An older node does not say.
  }

  /** Makes one without a note. */
  public NodeInfo(
      String name,
      String site,
      State state,
      String url,
      int bridgePort,
      String policy,
      int slots,
      List<Integer> gpus,
      double speed,
      Map<String, String> labels,
      boolean commands,
      List<String> handlers,
      ByteSize memory,
      ByteSize memoryInUse,
      int queued,
      int running,
      int paused,
      Duration backlog,
      Duration age,
      @Nullable Duration roundTrip,
      @Nullable TimeForecast roundTripForecast,
      @Nullable Double runTimeError,
      @Nullable Duration runTimeAge) {
    this(
        name,
        site,
        state,
        url,
        bridgePort,
        policy,
        slots,
        gpus,
        speed,
        labels,
        commands,
        handlers,
        memory,
        memoryInUse,
        queued,
        running,
        paused,
        backlog,
        age,
        roundTrip,
        roundTripForecast,
        runTimeError,
        runTimeAge,
        null,
        1,
        null);
  }

  /** Whether a node takes work. */
  public enum State {
    @JsonProperty("up")
    UP,
    /** Finishing what it has, and taking nothing new. */
    @JsonProperty("draining")
    DRAINING,
    /** Not heard from lately. */
    @JsonProperty("down")
    DOWN
  }
}
