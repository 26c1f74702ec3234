package dev.edgewise.coordinator.cloud;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.JobState;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one allocation of a Nomad job says about its task.
 *
 * @param pinned whether the job has been changed to name this allocation as the only one to run
 * @param reachable false once Nomad has lost touch with the client that has it
 * @param ending null until it is over
 */
record NomadAllocation(
    String allocation,
    boolean pinned,
    boolean started,
    boolean reachable,
    @Nullable Ending ending) {
  /** A task may survive a signal, so only an exit this soon after one is put down to it. */
  private static final Duration SIGNAL_WINDOW = Duration.ofSeconds(5);

  /**
   * How a task ended.
   *
   * @param tiersFault whether Nomad could not start it, which would happen to any job
   */
  record Ending(
      JobState state, @Nullable Integer exitCode, @Nullable String reason, boolean tiersFault) {
    static Ending lost(String reason) {
      return new Ending(JobState.LOST, null, reason, false);
    }
  }

  static NomadAllocation of(JsonNode allocation, String task) {
    JsonNode state = allocation.path("TaskStates").path(task);
    String status = allocation.path("ClientStatus").asText();
    boolean reachable = !Set.of("lost", "unknown").contains(status);
    // Nomad keeps only the last ten events, and gives the year 1 for a start that has not happened.
    boolean started = !state.path("StartedAt").asText("0001").startsWith("0001");
    boolean over = !reachable || Set.of("complete", "failed").contains(status);
    return new NomadAllocation(
        allocation.path("ID").asText(),
        allocation.path("JobVersion").asLong() > 0,
        started,
        reachable,
        over ? ending(allocation, state.path("Events"), started, reachable) : null);
  }

  /** An exit code counts only if nothing in the events before it made the task exit. */
  private static Ending ending(
      JsonNode allocation, JsonNode events, boolean started, boolean reachable) {
    boolean unwanted = !allocation.path("DesiredStatus").asText().equals("run");
    String why = allocation.path(unwanted ? "DesiredDescription" : "ClientDescription").asText();
    boolean running = false;
    JsonNode signalled = null;
    for (JsonNode event : events) {
      String message = event.path("DisplayMessage").asText();
      switch (event.path("Type").asText()) {
        case "Started" -> {
          if (running) {
            return Ending.lost("Nomad's client restarted while it ran");
          }
          running = true;
        }
        case "Killing", "Restart Signaled" -> {
          if (started) {
            return Ending.lost("Nomad stopped it: " + (unwanted ? why : message));
          }
        }
        case "Signaling" -> signalled = event;
        case "Terminated" -> {
          return signalled != null
                  && event.path("Time").asLong() - signalled.path("Time").asLong()
                      < SIGNAL_WINDOW.toNanos()
              ? Ending.lost("Nomad stopped it with a signal")
              : exit(event);
        }
        case "Not Restarting", "Killed" -> {}
        default -> why = unwanted ? why : message;
      }
    }
    if (!reachable) {
      return Ending.lost("Nomad lost touch with the client that had it");
    }
    return started || unwanted
        ? Ending.lost("Nomad stopped it: " + why)
        : new Ending(JobState.LOST, null, "Nomad could not start a task: " + why, true);
  }

  private static Ending exit(JsonNode event) {
    int signal = event.path("Signal").asInt();
    int code = signal > 0 ? 128 + signal : event.path("ExitCode").asInt();
    String error = event.path("Message").asText("");
    // When the executor that watches a task dies, Nomad 1.9 gives the code 0, and 1.11 gives -1.
    if (code < 0 || (code == 0 && !error.isEmpty())) {
      return Ending.lost("Nomad lost track of it: " + error);
    }
    if (code == 0) {
      return new Ending(JobState.SUCCEEDED, 0, null, false);
    }
    boolean outOfMemory = event.path("Details").path("oom_killed").asBoolean();
    return new Ending(
        JobState.FAILED,
        code,
        "exit code " + code + (outOfMemory ? "; it ran out of memory" : ""),
        false);
  }
}
