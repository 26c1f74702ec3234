package dev.edgewise.api.internal;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.Tags;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Jobs that are accepted all together or not at all.
 *
 * @param name becomes each job's tag {@code pipeline}, if there is one
 * @param jobs each has an id; they are put in an order in which each comes after those that it
 *     needs
 */
public record Pipeline(@Nullable String name, List<JobSpec> jobs) {
  public static final int MAX_JOBS = 1_000;
  private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,63}");

  /**
   * Where a job would go if it were ready now.
   *
   * @param node null if no node could take it
   * @param reason says why not
   */
  public record Step(
      String id,
      List<String> after,
      @Nullable Long tasks,
      @Nullable String node,
      @Nullable String reason) {}

  /** What a pipeline would do. */
  public record Plan(@Nullable String name, List<Step> steps) {}

  public Pipeline {
    name = name == null ? null : checkName(name);
    if (jobs == null || jobs.isEmpty() || jobs.size() > MAX_JOBS) {
      throw new IllegalArgumentException("a pipeline has 1 to " + MAX_JOBS + " jobs");
    }
    Map<String, JobSpec> byId = new LinkedHashMap<>();
    for (JobSpec job : jobs) {
      if (job.id() == null || Boolean.FALSE.equals(job.journal())) {
        throw new IllegalArgumentException(
            "each job of a pipeline needs an id, and cannot waive the journal");
      }
      if (byId.put(job.id(), name == null ? job : job.toBuilder().tag(Tags.PIPELINE, name).build())
          != null) {
        throw new IllegalArgumentException(
            "two jobs of the pipeline have the id '" + job.id() + "'");
      }
    }
    for (String id : byId.keySet()) {
      if (!JobOrder.ownerOf(id, byId).equals(id)) {
        throw new IllegalArgumentException(
            "the id '" + id + "' is kept for a task of the array before its last dot");
      }
    }
    jobs = List.copyOf(JobOrder.byNeed(List.copyOf(byId.values())));
  }

  public static String checkName(@Nullable String name) {
    if (name == null || !NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "a pipeline's name is 1 to 64 letters, digits or . _ -, and starts with a letter or digit");
    }
    return name;
  }
}
