package dev.edgewise.node.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.home.JobRecord;
import dev.edgewise.node.home.Stage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The promises of docs/reliability.md, checked after every event of a simulation. */
final class Promises {
  private static final int MOST_JOBS_CHECKED_PER_EVENT = 64;
  private static final Duration LONGEST_SIMULATION = Duration.ofDays(30);

  private static final class Acknowledged {
    final JobSpec spec;
    Stage ending;

    Acknowledged(JobSpec spec) {
      this.spec = spec;
    }
  }

  private final Map<String, List<Acknowledged>> byHome = new HashMap<>();
  private final Set<String> acknowledgedIds = new HashSet<>();
  private final Map<String, List<SimLauncher.Start>> startsByJob = new HashMap<>();

  void acknowledged(String home, JobSpec spec) {
    if (acknowledgedIds.add(spec.id())) {
      byHome.computeIfAbsent(home, none -> new ArrayList<>()).add(new Acknowledged(spec));
    }
  }

  /** The promises hold only while a home's disk keeps what was synced. */
  void excuse(String home) {
    byHome.remove(home);
  }

  List<SimLauncher.Start> starts(String job) {
    return startsByJob.getOrDefault(job, List.of());
  }

  void started(SimLauncher.Start start) {
    if (starts(start.job()).stream()
        .anyMatch(
            earlier -> earlier.attempt() == start.attempt() && earlier.rank() == start.rank())) {
      throw new AssertionError(
          "an attempt started twice: " + starts(start.job()) + " and " + start);
    }
    startsByJob.computeIfAbsent(start.job(), none -> new ArrayList<>()).add(start);
  }

  /** Checks the node on which an event just ran; no other can have changed. */
  void check(SimNode node) {
    if (node.launcher.running() > node.settings.slots
        || node.launcher.memoryBytes() > node.settings.memoryBytes) {
      throw new AssertionError(node.name + " runs more than its slots or memory allow");
    }
    if (node.core.home().jobs().size() > node.settings.limit.jobs()) {
      throw new AssertionError(node.name + " holds more jobs than its limit");
    }
    // Tests of long queues check their latest jobs; the seeded scenarios stay below this number.
    List<Acknowledged> jobs = byHome.getOrDefault(node.name, List.of());
    jobs.subList(Math.max(0, jobs.size() - MOST_JOBS_CHECKED_PER_EVENT), jobs.size())
        .forEach(job -> check(node, job));
  }

  private void check(SimNode home, Acknowledged job) {
    JobRecord stored = home.disk.job(job.spec.id());
    if (stored == null) {
      throw new AssertionError("an acknowledged job is not on its home's disk: " + job.spec.id());
    }
    Stage stage = stored.history().stage();
    if (job.ending != null && !job.ending.equals(stage)) {
      throw new AssertionError("a final state changed from " + job.ending + " to " + stage);
    }
    if (stored.history().attempt() > job.spec.retries() + 1) {
      throw new AssertionError("a job has more attempts than its retries allow: " + stored);
    }
    if (job.ending == null && stage instanceof Stage.Ended) {
      job.ending = stage;
      Job ended = stored.toJob(home.name, null);
      checkOutcome(ended);
      checkTimes(ended);
      if (ended.state() == JobState.SUCCEEDED
          && starts(ended.id()).stream().filter(start -> start.attempt() == ended.attempt()).count()
              != job.spec.worldSize()) {
        throw new AssertionError("a job succeeded without all of its workers: " + ended);
      }
      if (!home.collected.containsAll(ended.produced())
          || (ended.state() == JobState.SUCCEEDED
              && ended.produced().size() != job.spec.outputs().size())) {
        throw new AssertionError("a job ended before its outputs were home: " + ended);
      }
    }
  }

  private static void checkTimes(Job job) {
    Duration response = Duration.between(job.submittedAt(), job.finishedAt());
    if (response.compareTo(LONGEST_SIMULATION) > 0
        || (job.startedAt() != null
            && (job.startedAt().isBefore(job.submittedAt())
                || job.startedAt().isAfter(job.finishedAt())))) {
      throw new AssertionError("a job's times are out of order: " + job);
    }
  }

  private static void checkOutcome(Job job) {
    if (job.spec().workers() != null && job.state() == JobState.FAILED) {
      assertThat(job.reason()).endsWith("#" + job.attempt());
      return;
    }
    String madeBy =
        switch (job.state()) {
          case SUCCEEDED -> job.result().asText();
          case FAILED ->
              job.startedAt() == null || job.reason().endsWith(SimCargo.NO_ROOM)
                  ? null
                  : job.reason();
          default -> null;
        };
    if (madeBy != null && !madeBy.equals(SimLauncher.signature(job.node(), job.attempt()))) {
      throw new AssertionError(
          "the outcome of a replaced attempt was accepted: " + madeBy + " for " + job);
    }
  }
}
