package dev.edgewise.node.core.gang;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.JobState;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.GangPosition;
import dev.edgewise.node.model.run.ResourceUsage;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.model.run.RunLocation;
import java.time.Duration;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of a gang, at its gang controller.
 *
 * <pre>
 * WAITING   -> RESERVING  a plan gives it devices, and their nodes are asked to hold them
 * RESERVING -> WAITING    a node declines or falls silent, and all the others let go
 * RESERVING -> STARTING   every worker is ready; the start is being journalled
 * STARTING  -> RUNNING    the start is durable, and the workers are told
 * any       -> ENDING     all workers succeeded, or one did not; the outcome is being journalled
 * ENDING    -> ENDED      it is durable, and kept until the home has it too
 * </pre>
 */
final class GangRun {
  enum Phase {
    WAITING,
    RESERVING,
    STARTING,
    RUNNING,
    ENDING,
    ENDED
  }

  /** What survives a restart. A gang that has not started is offered again by its home instead. */
  record Saved(
      @JsonProperty("order") Assignment assignment,
      @JsonProperty("crew") GangAllocation allocation,
      @Nullable AttemptOutcome outcome) {}

  static final String UNPLANNED = "for its turn to be planned";

  final Assignment assignment;
  final long sinceMicros;
  final BitSet ready = new BitSet();
  final Map<Integer, AttemptOutcome> endedWorkers = new HashMap<>();
  Phase phase = Phase.WAITING;
  String reason = UNPLANNED;

  /** Why it waits, while that is for cloud machines. */
  @Nullable String rentalReason;

  long notBeforeMicros;
  long allocatedMicros;
  @Nullable GangAllocation allocation;
  GangPosition.@Nullable Rendezvous rendezvous;
  @Nullable AttemptOutcome outcome;

  GangRun(Assignment assignment, long sinceMicros) {
    this.assignment = assignment;
    this.sinceMicros = sinceMicros;
  }

  String id() {
    return assignment.run().toString();
  }

  GangAllocation allocation() {
    return requireNonNull(allocation, "a waiting gang has no workers");
  }

  boolean holdsDevices() {
    return phase != Phase.WAITING && phase != Phase.ENDED;
  }

  boolean hasStarted() {
    return phase == Phase.STARTING || phase == Phase.RUNNING;
  }

  List<RunLocation> unfinishedWorkers() {
    return allocation().runs().stream()
        .filter(run -> !endedWorkers.containsKey(run.id().dispatch()))
        .toList();
  }

  /**
   * The home collects outputs from rank 0's node, which keeps them only while it keeps that run.
   */
  boolean needs(RunId worker) {
    return phase != Phase.ENDED
        || (worker.dispatch() == 0 && !requireNonNull(outcome).outputs().isEmpty());
  }

  Saved saved() {
    return new Saved(assignment, allocation(), outcome);
  }

  /** Returns the gang's outcome, if the end of this worker decides it. */
  Optional<AttemptOutcome> workerEnded(int rank, AttemptOutcome ending) {
    endedWorkers.put(rank, ending);
    AttemptOutcome leader = endedWorkers.get(0);
    if (ending.state() != JobState.SUCCEEDED) {
      String why =
          "worker %d on %s: %s".formatted(rank, allocation().run(rank).node(), ending.reason());
      return Optional.of(
          outcome(ending.state(), ending.exitCode(), null, why)
              .withOutputs(leader == null ? List.of() : leader.outputs()));
    }
    return endedWorkers.size() < assignment.spec().worldSize()
        ? Optional.empty()
        : Optional.of(
            outcome(JobState.SUCCEEDED, 0, requireNonNull(leader).result(), null)
                .withOutputs(leader.outputs()));
  }

  AttemptOutcome lost(String why) {
    return outcome(JobState.LOST, null, null, why);
  }

  private AttemptOutcome outcome(
      JobState state, @Nullable Integer exitCode, @Nullable JsonNode result, @Nullable String why) {
    Duration longest =
        endedWorkers.values().stream()
            .map(AttemptOutcome::runTime)
            .filter(Objects::nonNull)
            .max(Comparator.naturalOrder())
            .orElse(null);
    return new AttemptOutcome(
        state,
        exitCode,
        result,
        why,
        null,
        hasStarted() ? allocation().since() : null,
        longest,
        0,
        List.of(),
        endedWorkers.values().stream()
            .map(worker -> requireNonNullElse(worker.usage(), ResourceUsage.UNKNOWN))
            .reduce(ResourceUsage::plus)
            .orElse(null));
  }

  /** Says what it is doing, to follow "it is". */
  String describe() {
    return switch (phase) {
      case WAITING -> "waiting " + requireNonNullElse(rentalReason, reason);
      case RESERVING ->
          "holding its devices, and waiting for its inputs or for other jobs to leave its slots on "
              + nodes(allocation().runs().stream().filter(run -> !ready.get(run.id().dispatch())));
      case STARTING, RUNNING ->
          "running as %d workers on %s"
              .formatted(assignment.spec().worldSize(), nodes(allocation().runs().stream()));
      case ENDING, ENDED -> "being reported by " + allocation().controller();
    };
  }

  private static String nodes(Stream<RunLocation> runs) {
    return runs.map(RunLocation::node).distinct().collect(Collectors.joining(", "));
  }
}
