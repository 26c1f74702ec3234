package dev.edgewise.api.internal;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.Durations;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * So many units of work for one command, to be run as several ordinary jobs. The first part carries
 * the whole split, so that a batch sent again comes out as the same jobs.
 *
 * @param job has an id; its estimate is for all units on one slot
 */
public record Batch(JobSpec job, long units) {
  public static final int MAX_PARTS = 256;

  private static final long MAX_UNITS = 1_000_000_000_000L;
  private static final int MAX_ID_LENGTH = 124;
  private static final String START = "EDGEWISE_RANGE_START";
  private static final String END = "EDGEWISE_RANGE_END";
  private static final String SPLIT = "EDGEWISE_SPLIT";
  private static final Pattern COUNT = Pattern.compile("\\d{1,13}");
  private static final Pattern SHARE = Pattern.compile("\\G,?([^=,]{1,128})=([1-9]\\d{0,12})");

  /** The units of one part, and where it is to run. */
  public record Share(String node, long units) {}

  public Batch {
    if (units < 1 || units > MAX_UNITS) {
      throw new IllegalArgumentException(
          "units must be from 1 to %d, not %d".formatted(MAX_UNITS, units));
    }
    if (job.id() == null || job.id().length() > MAX_ID_LENGTH) {
      throw new IllegalArgumentException(
          "a batch's job needs an id of at most " + MAX_ID_LENGTH + " characters");
    }
    if (job.handler() != null || job.workers() != null) {
      throw new IllegalArgumentException("units go with a command, not a handler or a gang");
    }
    if (job.hasTasks()) {
      throw new IllegalArgumentException("units go with one command, not with an array");
    }
    if (Stream.of(START, END, SPLIT).anyMatch(job.env()::containsKey)) {
      throw new IllegalArgumentException(
          "a batch sets %s, %s and %s itself".formatted(START, END, SPLIT));
    }
  }

  @JsonCreator
  static Batch read(
      @JsonProperty("job") @Nullable JobSpec job, @JsonProperty("units") @Nullable Long units) {
    if (job == null || units == null) {
      throw new IllegalArgumentException("a batch needs a job and its units");
    }
    return new Batch(job, units);
  }

  /** Returns a job's units, if it is a part. */
  public static OptionalLong unitsOf(JobSpec job) {
    String start = job.env().get(START);
    String end = job.env().get(END);
    if (start == null || end == null || !Stream.of(start, end).allMatch(COUNT.asMatchPredicate())) {
      return OptionalLong.empty();
    }
    long units = Long.parseLong(end) - Long.parseLong(start);
    return units > 0 ? OptionalLong.of(units) : OptionalLong.empty();
  }

  public String partId(int index) {
    return job.id() + "." + index;
  }

  /** Returns it as one part that any node may run. */
  public JobSpec whole() {
    return range(0, units).build();
  }

  public List<JobSpec> parts(List<Share> shares) {
    List<JobSpec> parts = new ArrayList<>();
    long start = 0;
    for (Share share : shares) {
      JobSpec.Builder part =
          range(start, share.units()).id(partId(parts.size())).require("node", share.node());
      if (parts.isEmpty()) {
        part.env(
            SPLIT,
            shares.stream()
                .map(each -> each.node() + "=" + each.units())
                .collect(Collectors.joining(",")));
      }
      parts.add(part.build());
      start += share.units();
    }
    return parts;
  }

  /** Returns the split that a first part carries, unless it is no split of so many units. */
  public Optional<List<Share>> splitIn(JobSpec firstPart) {
    List<Share> shares =
        SHARE
            .matcher(firstPart.env().getOrDefault(SPLIT, ""))
            .results()
            .limit(MAX_PARTS)
            .map(share -> new Share(share.group(1), Long.parseLong(share.group(2))))
            .toList();
    return shares.stream().mapToLong(Share::units).sum() == units
        ? Optional.of(shares)
        : Optional.empty();
  }

  private JobSpec.Builder range(long start, long count) {
    JobSpec.Builder part =
        job.toBuilder().env(START, Long.toString(start)).env(END, Long.toString(start + count));
    if (job.estimate() != null) {
      double micros =
          (double) Durations.toMicros(job.estimate()) * ((double) count / (double) units);
      part.estimate(Durations.ofMicros(Math.max(1, Math.round(micros))));
    }
    return part;
  }
}
