package dev.edgewise.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonGetter;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import dev.edgewise.api.internal.format.FileNames;
import dev.edgewise.api.internal.format.JsonObjects;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A job as its home reports it. In JSON the fields of {@code spec} stand beside the others.
 *
 * @param home the node that accepted it, and the only authority on its state
 * @param node where its latest attempt was sent
 * @param slot the slot on that node, from 0
 * @param attempt the number of its latest attempt, from 1
 * @param result what its handler returned, or its function answered: JSON, else text, else base64
 * @param reason why it waits for a node, or why it did not succeed
 * @param finishedAt when its home learned the outcome
 * @param runTime how long the last attempt held its slot, pauses left out
 * @param preemptions how often the last attempt was paused
 * @param produced the declared outputs that the last attempt made
 * @param workerNodes for a gang that has started, the node of each rank
 * @param tier the cloud tier of its latest attempt, if that left the edge
 * @param cpuTime the processor time that its last attempt used, if that was measured
 * @param peakMemory the most memory that its last attempt held, if that was measured
 * @param tasks for an array, how many of its tasks are in each state, by the state's label
 * @param rerunAs the id of the job that has run it again, if one has
 * @param copies how many nodes hold it
 */
public record Job(
    @JsonUnwrapped @JsonDeserialize(using = JobSpecReader.class) JobSpec spec,
    String tenant,
    String home,
    JobState state,
    @Nullable String node,
    @Nullable Integer slot,
    int attempt,
    @Nullable Integer exitCode,
    @Nullable JsonNode result,
    @Nullable String reason,
    Instant submittedAt,
    @Nullable Instant startedAt,
    @Nullable Instant finishedAt,
    @Nullable Duration runTime,
    int preemptions,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<JobOutput> produced,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> workerNodes,
    @Nullable String tier,
    @Nullable Duration cpuTime,
    @Nullable ByteSize peakMemory,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Long> tasks,
    @Nullable String rerunAs,
    int copies) {
  public Job {
    copies = Math.max(1, copies); // An older node does not say.
    workerNodes = List.copyOf(requireNonNullElse(workerNodes, List.of()));
    produced = List.copyOf(requireNonNullElse(produced, List.of()));
    result = result == null || result.isNull() ? null : result;
    tasks =
        tasks == null || tasks.isEmpty()
            ? Map.of()
            : Collections.unmodifiableMap(new TreeMap<>(tasks));
  }

  /** Describes a job whose use of the machine is not known. */
  public Job(
      JobSpec spec,
      String tenant,
      String home,
      JobState state,
      @Nullable String node,
      @Nullable Integer slot,
      int attempt,
      @Nullable Integer exitCode,
      @Nullable JsonNode result,
      @Nullable String reason,
      Instant submittedAt,
      @Nullable Instant startedAt,
      @Nullable Instant finishedAt,
      @Nullable Duration runTime,
      int preemptions,
      List<JobOutput> produced,
      List<String> workerNodes,
      @Nullable String tier) {
    this(
        spec,
        tenant,
        home,
        state,
        node,
        slot,
        attempt,
        exitCode,
        result,
        reason,
        submittedAt,
        startedAt,
        finishedAt,
        runTime,
        preemptions,
        produced,
        workerNodes,
        tier,
        null,
        null,
        Map.of(),
        null,
        1);
  }

  /**
   * Reads a node's answer. Fields that this release does not know are passed over.
   *
   * @throws IllegalArgumentException if it is no job that a node has accepted
   */
  public static Job fromJson(JsonObject json) {
    for (String field : List.of("id", "tenant", "home", "state", "submittedAt")) {
      if (json.getValue(field) == null) {
        throw new IllegalArgumentException("not a node's answer: '" + field + "' is missing");
      }
    }
    return JsonObjects.readAnswer(json, Job.class);
  }

  /** Returns the job as a node gives it over HTTP or the event bus. */
  public JsonObject toJson() {
    return JsonObjects.of(this);
  }

  // Declared, so that it has no annotation and JSON is written from the two methods below.
  @Override
  public JobSpec spec() {
    return spec;
  }

  /**
   * Leaves two things to {@link #restOfSpecInJson}. One is the inputs past the first 256, since
   * older clients refuse a job with more, and any list that holds it. The other is the spec's
   * {@code copies}, since in an answer that name stands for how many nodes hold the job.
   */
  @JsonGetter("spec")
  @JsonUnwrapped
  JobSpec specInJson() {
    int shown = Math.min(spec.inputs().size(), FileNames.MAX_DECLARED);
    return shown == spec.inputs().size() && spec.copies() == null
        ? spec
        : spec.toBuilder().inputs(spec.inputs().subList(0, shown)).copies(null).build();
  }

  // If these were properties of Job, Jackson would not pass them to JobSpecReader.
  @JsonAnyGetter
  Map<String, Object> restOfSpecInJson() {
    Map<String, Object> rest = new TreeMap<>();
    List<JobInput> all = spec.inputs();
    if (all.size() > FileNames.MAX_DECLARED) {
      rest.put("moreInputs", all.subList(FileNames.MAX_DECLARED, all.size()));
    }
    if (spec.copies() != null) {
      rest.put("leastCopies", spec.copies());
    }
    return rest;
  }

  /** Returns the id that its owner or its home gave it. */
  public String id() {
    return requireNonNull(spec.id(), "an accepted job has an id");
  }
}
