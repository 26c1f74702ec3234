package dev.edgewise.node.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.run.Journalling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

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

  private final Function<String, SimNode> nodes;
  private final Map<String, String> homes = new HashMap<>();
  private final Map<String, List<Acknowledged>> byHome = new HashMap<>();

  private final Map<String, List<SimDriver.Start>> startsByJob = new HashMap<>();
  private final Set<String> excused = new HashSet<>();
  private final Set<String> waived = new HashSet<>();
  final GraphPromises graphs;
  int handovers;
  boolean hasNamesakes;

  Promises(Function<String, SimNode> nodes, Supplier<Collection<SimNode>> all) {
    graphs = new GraphPromises(all);
    this.nodes = nodes;
  }

  /** Returns the node that answers for a job now, or null if it was never acknowledged. */
  SimNode homeOf(String job) {
    return nodes.apply(homes.get(job));
  }

  void sent(JobSpec spec) {

    if (Journalling.isWaived(spec)) {
      waived.add(spec.id());
    }
  }

  void acknowledged(String home, JobSpec spec) {
    if (!waived.contains(spec.id()) && homes.putIfAbsent(spec.id(), home) == null) {
      byHome.computeIfAbsent(home, none -> new ArrayList<>()).add(new Acknowledged(spec));
    }
  }

  /** The promises hold only while a home's disk keeps what was synced. */
  void excuse(String home) {
    if (byHome.containsKey(home)) {
      excused.add(home);
    }
    byHome.remove(home);
  }

  List<SimDriver.Start> starts(String job) {
    return startsByJob.getOrDefault(job, List.of());
  }

  void started(SimDriver.Start start) {
    if (!hasNamesakes
        && !waived.contains(start.job())
        && starts(start.job()).stream()
            .anyMatch(
                earlier ->
                    earlier.attempt() == start.attempt() && earlier.rank() == start.rank())) {
      throw new AssertionError(
          "an attempt started twice: " + starts(start.job()) + " and " + start);
    }
    if (!hasNamesakes) {
      graphs.started(start);
    }
    startsByJob.computeIfAbsent(start.job(), none -> new ArrayList<>()).add(start);
  }

  /** Checks the node on which an event just ran; no other can have changed. */
  void check(SimNode node) {
    if (!node.settings.gpus.isEmpty()) {
      List<Integer> held = Stream.concat(node.driver.gpus(), node.instances.gpus()).toList();
      if (Set.copyOf(held).size() < held.size()) {
        throw new AssertionError(node.name + " has given a GPU out twice: " + held);
      }
    }
    if (node.driver.running() + node.instances.busy() > node.settings.slots
        || node.driver.memoryBytes() + node.instances.memoryBytes() > node.settings.memoryBytes) {
      throw new AssertionError(
          "%s runs more than its slots or memory allow: jobs hold %d slots and %d bytes, and the instances %s hold %d and %d"
              .formatted(
                  node.name,
                  node.driver.running(),
                  node.driver.memoryBytes(),
                  node.instances.names(),
                  node.instances.busy(),
                  node.instances.memoryBytes()));
    }
    // An array may have a task beyond it, and others whose ends are not durable yet.
    int beyond = node.core.unfinishedJobs() - node.settings.limit.jobs();
    if (beyond > 0
        && beyond > node.disk.jobs().stream().filter(job -> job.spec().hasTasks()).count() * 3) {
      throw new AssertionError(node.name + " holds more jobs than its limit");
    }
    // Tests of long queues check their latest jobs; the seeded scenarios stay below this number.
    List<Acknowledged> jobs = byHome.getOrDefault(node.name, List.of());
    List.copyOf(jobs.subList(Math.max(0, jobs.size() - MOST_JOBS_CHECKED_PER_EVENT), jobs.size()))
        .forEach(job -> check(node, job));
  }

  private void check(SimNode home, Acknowledged job) {
    JobRecord stored = home.disk.job(job.spec.id());
    if (stored == null) {
      throw new AssertionError("an acknowledged job is not on its home's disk: " + job.spec.id());
    }
    Stage stage = stored.history().stage();
    if (stage instanceof Stage.Moved moved) {
      follow(job, stored, home, nodes.apply(moved.heir()));
      return;
    }
    if (job.ending != null && !job.ending.equals(stage)) {
      throw new AssertionError("a final state changed from " + job.ending + " to " + stage);
    }
    if (stored.history().attempt() > job.spec.retries() + 1) {
      throw new AssertionError("a job has more attempts than its retries allow: " + stored);
    }
    if (job.ending == null && stage instanceof Stage.Ended && job.spec.hasTasks()) {
      job.ending = stage;
    } else if (job.ending == null && stage instanceof Stage.Ended) {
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

  /** A home may let go only of a job whose later copy is on its heir's disk. */
  private void follow(Acknowledged job, JobRecord left, SimNode home, SimNode heir) {
    JobRecord arrived = heir.disk.job(left.id());
    if (arrived == null || !arrived.isLaterThan(left)) {
      throw new AssertionError(
          "a job that was handed over is not on its home's disk: %s left %s as %s, and %s has %s"
              .formatted(
                  left.id(),
                  home.name,
                  left.history(),
                  heir.name,
                  arrived == null ? "none" : arrived.history()));
    }
    byHome.get(home.name).remove(job);
    byHome.computeIfAbsent(heir.name, none -> new ArrayList<>()).add(job);
    homes.put(left.id(), heir.name);
    handovers++;
    check(heir, job);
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
    if (job.spec().worldSize() > 1 && job.state() == JobState.FAILED) {
      assertThat(job.reason()).endsWith("#" + job.attempt());
      return;
    }
    String madeBy =
        job.spec().gpus() != null
                && job.state() == JobState.FAILED
                && job.reason().startsWith("worker 0")
            ? null
            : switch (job.state()) {
              case SUCCEEDED -> "tasks".equals(job.tier()) ? job.reason() : job.result().asText();
              case FAILED ->
                  job.startedAt() == null
                          || job.reason().endsWith(SimJobFiles.NO_ROOM)
                          || job.reason().startsWith("the secret")
                      ? null
                      : job.reason();
              default -> null;
            };
    if (madeBy != null && !madeBy.equals(SimDriver.signature(job.node(), job.attempt()))) {
      throw new AssertionError(
          "the outcome of a replaced attempt was accepted: " + madeBy + " for " + job);
    }
  }
}
