package dev.edgewise.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.ZoneId;

/**
 * A job to submit at each time of a cron expression. Make one with {@link #of}: later releases may
 * add components.
 *
 * @param cron five fields, such as {@code 30 2 * * MON-FRI}, or a word such as {@code @daily}
 * @param zone in which the expression is read, such as {@code Europe/Berlin}
 * @param job has no id, and waits for no other job
 * @param everyNode whether each time makes one job for each node that could run it
 */
public record ScheduleSpec(
    String cron, String zone, JobSpec job, Overlap overlap, Missed missed, boolean everyNode) {
  private static final int MAX_CRON_LENGTH = 256;

  /** What a time does while the job of an earlier one is unfinished. */
  public enum Overlap {
    /** It starts nothing. */
    @JsonProperty("skip")
    SKIP,
    /** It starts its job as well. */
    @JsonProperty("allow")
    ALLOW,
    /** It cancels that job, and starts its own. */
    @JsonProperty("replace")
    REPLACE
  }

  /** What becomes of times whose job could not be submitted within a minute. */
  public enum Missed {
    /** The latest of them runs as soon as it can. */
    @JsonProperty("run")
    RUN,
    /** None of them runs. */
    @JsonProperty("skip")
    SKIP
  }

  /** Checks all but the expression's syntax, which the node does. */
  public ScheduleSpec {
    zone = requireNonNullElse(zone, "UTC");
    overlap = requireNonNullElse(overlap, Overlap.SKIP);
    missed = requireNonNullElse(missed, Missed.RUN);
    if (cron == null || job == null) {
      throw new IllegalArgumentException("a schedule needs a cron expression and a job");
    }
    if (cron.length() > MAX_CRON_LENGTH) {
      throw new IllegalArgumentException("cron may have " + MAX_CRON_LENGTH + " characters");
    }
    if (job.id() != null) {
      throw new IllegalArgumentException("a schedule's job takes no id; each time makes its own");
    }
    if (!job.prerequisites().isEmpty()) {
      throw new IllegalArgumentException("a schedule's job cannot wait for another job");
    }
    if (Boolean.FALSE.equals(job.journal())) {
      throw new IllegalArgumentException("a schedule's job cannot waive the journal");
    }
  }

  /** Describes a schedule in UTC that skips a time on overlap, and runs the latest missed one. */
  public static ScheduleSpec of(String cron, JobSpec job) {
    return new ScheduleSpec(cron, "UTC", job, Overlap.SKIP, Missed.RUN, false);
  }

  public ScheduleSpec withZone(ZoneId value) {
    return new ScheduleSpec(cron, value.getId(), job, overlap, missed, everyNode);
  }

  public ScheduleSpec withOverlap(Overlap value) {
    return new ScheduleSpec(cron, zone, job, value, missed, everyNode);
  }

  public ScheduleSpec withMissed(Missed value) {
    return new ScheduleSpec(cron, zone, job, overlap, value, everyNode);
  }

  public ScheduleSpec onEveryNode() {
    return new ScheduleSpec(cron, zone, job, overlap, missed, true);
  }
}
