package dev.edgewise.api;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One item of a stream of events: a job has changed, or the stream has something to say of a home.
 *
 * @param cursor resumes the stream right after this event
 * @param at by the clock of the home, unless that is out of reach; for {@code MISSED}, the gap's
 *     end
 * @param job only for {@code JOB}
 * @param since only for {@code MISSED}: the gap's beginning
 * @param detail says why, for {@code MISSED} and {@code UNREACHABLE}
 */
public record JobEvent(
    Type type,
    String cursor,
    Instant at,
    String home,
    @Nullable Change job,
    @Nullable Instant since,
    @Nullable String detail) {

  /** What an event is about. */
  public enum Type {
    /** A job was accepted, or its state, node, attempt or reason has changed. */
    JOB,
    /** Any changes at this home within a span of time are lost to the reader. */
    MISSED,
    /** The home's changes are held up. They follow when it is back. */
    UNREACHABLE,
    /** The home is back. */
    REACHABLE,
    /** Something that a later release sends. */
    OTHER;

    private final String label = name().toLowerCase(Locale.ROOT);

    /** Returns the name used in JSON. */
    @JsonValue
    public String label() {
      return label;
    }

    @JsonCreator
    static Type named(String label) {
      return Stream.of(values()).filter(type -> type.label.equals(label)).findAny().orElse(OTHER);
    }
  }

  /** How a job stood after a change. The components are those of {@link Job}. */
  public record Change(
      String id,
      String tenant,
      JobState state,
      @Nullable String node,
      int attempt,
      @Nullable Integer exitCode,
      @Nullable String reason,
      Map<String, String> tags) {
    private static final int MAX_REASON_LENGTH = 500;

    /** Returns what an event would say of the job. A long reason is cut short. */
    public static Change of(Job job) {
      String reason = job.reason();
      return new Change(
          job.id(),
          job.tenant(),
          job.state(),
          job.node(),
          job.attempt(),
          job.exitCode(),
          reason == null || reason.codePointCount(0, reason.length()) <= MAX_REASON_LENGTH
              ? reason
              : reason.substring(0, reason.offsetByCodePoints(0, MAX_REASON_LENGTH)) + "...",
          job.spec().tags());
    }
  }
}
