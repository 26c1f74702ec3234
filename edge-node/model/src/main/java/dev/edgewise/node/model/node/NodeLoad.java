package dev.edgewise.node.model.node;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.QueueSummary;
import dev.edgewise.algorithms.ondisc.internal.NodeSummary;
import dev.edgewise.algorithms.ondisc.internal.Observation;
import dev.edgewise.learning.forecast.Outlook;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How busy a worker is.
 *
 * @param version rises with each report of one incarnation
 * @param slots one summary for each, or none if they share a queue
 * @param memory what decides whether a job would wait for memory
 * @param awaitingInputsMicros the work, for each slot, of attempts that the summaries lack until
 *     their inputs arrive
 * @param gangMicros for each slot that a gang has claimed, how long it should keep it
 * @param runTimes learned microseconds, by kind of job, for the kinds it ran most recently
 * @param lastOffers for each home, the serial of the latest offer that the summaries include
 * @param cloudOffers a coordinator's, for its cloud tiers
 * @param queue null under a policy that binds jobs to slots
 * @param pinnedMicros for each slot whose job may not be paused, how long it should keep it
 * @param gpuMicros for each GPU, in the profile's order, the work of the jobs that hold or await it
 * @param fullFor the tenants that have as many jobs here as it takes of one
 * @param functions by key, those of which it has or is starting instances, or is backing off
 */
public record NodeLoad(
    long version,
    Intake intake,
    String policy,
    List<QueueSummary> slots,
    int queued,
    int running,
    int paused,
    MemoryUse memory,
    long awaitingInputsMicros,
    Map<Integer, Long> gangMicros,
    Map<String, Outlook> runTimes,
    Map<String, Long> lastOffers,
    List<CloudOffer> cloudOffers,
    @Nullable NodeSummary queue,
    Map<Integer, Long> pinnedMicros,
    List<Long> gpuMicros,
    List<String> fullFor,
    SizeReports sizes,
    ImageStock images,
    Map<Long, Warmth> functions,
    CopyStatus copies) {
  public NodeLoad {
    images = requireNonNullElse(images, ImageStock.EMPTY); // Protocol 2 has none.
    functions = requireNonNullElse(functions, Map.of()); // Nor has protocol 3.
    copies = requireNonNullElse(copies, CopyStatus.ALONE); // Nor has protocol 4.
  }

  /** How often a worker with nothing to do reports. It reports at once when that changes. */
  public static final long IDLE_REPORT_MICROS = 1_000_000;

  /** Returns how many attempts it holds, whether they wait, run or are paused. */
  public int attempts() {
    return queued + running + paused;
  }

  /** Returns the expected work left in all its slots. */
  public long backlogMicros() {
    return queue == null
        ? slots.stream().mapToLong(QueueSummary::backlog).sum()
        : queue.backlog() * queue.slots();
  }

  /** Returns whether it has room for work that waits elsewhere. */
  public boolean hasIdleSlot() {
    return queue != null && queue.hasIdleCore();
  }

  /** Whether a worker takes offers. */
  public enum Intake {
    OPEN(null),
    FULL("has a full queue"),
    DISK_FAILING("cannot write to its disk"),
    DRAINING("is draining"),
    /** Drained and stopping, with no job left. */
    LEFT("has left");

    private final @Nullable String objection;

    Intake(@Nullable String objection) {
      this.objection = objection;
    }

    public Optional<String> objection() {
      return Optional.ofNullable(objection);
    }
  }

  /** Declared memory that is held, and about how long a job that does not fit would wait. */
  public record MemoryUse(long heldBytes, long waitMicros) {}

  /**
   * What a worker has lately seen of jobs' sizes, for its peers to learn from too.
   *
   * @param count how many observations it has made since it started; the list ends with the last
   */
  public record SizeReports(long count, List<Observation> latest) {}
}
