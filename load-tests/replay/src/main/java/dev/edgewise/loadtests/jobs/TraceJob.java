package dev.edgewise.loadtests.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.loadtests.trace.Earliest;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A job as a trace records it.
 *
 * @param kind see {@link #kindOf}
 * @param processors how many it held; 0 if the trace does not say
 * @param requestedSeconds the running time that was asked for; 0 if the trace does not say
 */
public record TraceJob(
    String id,
    double arrivalSeconds,
    double runSeconds,
    String kind,
    long processors,
    double requestedSeconds) {

  /** A job of which only the times are known. */
  public TraceJob(String id, double arrivalSeconds, double runSeconds) {
    this(id, arrivalSeconds, runSeconds, "", 0, 0);
  }

  /** Joins the two names, either of which may be empty, so that one owner's kinds are related. */
  static String kindOf(String owner, String program) {
    if (owner.isEmpty() && program.isEmpty()) {
      return "";
    }
    // Millions of jobs share a few long names.
    return (owner + "/" + program.replace('/', '_')).intern();
  }

  /** Returns its kind as a name that a node accepts, or null if it has none. */
  public @Nullable String liveKind() {
    // A trace's own names have slashes, and can be long.
    return kind.isEmpty() ? null : "kind-" + UUID.nameUUIDFromBytes(kind.getBytes(UTF_8));
  }

  TraceJob withId(String other) {
    return new TraceJob(other, arrivalSeconds, runSeconds, kind, processors, requestedSeconds);
  }

  /** Offers it if it ran for some time, and otherwise counts it as skipped. */
  void addTo(Earliest<TraceJob> jobs) {
    if (runSeconds > 0) {
      jobs.offer(this, arrivalSeconds);
    } else {
      jobs.skip(runSeconds == 0 ? "run time is zero" : "run time is unknown or negative");
    }
  }
}
