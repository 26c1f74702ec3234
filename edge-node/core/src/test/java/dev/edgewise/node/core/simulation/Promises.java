package dev.edgewise.node.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.run.Journalling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The promises of docs/reference/reliability.md, checked after every event of a simulation. */
final class Promises {
  private static final int MOST_JOBS_CHECKED_PER_EVENT = 64;
  private static final Duration LONGEST_SIMULATION = Duration.ofDays(30);

  private static final class Acknowledged {
    final JobSpec spec;

    /** How many more disks may be lost, by the most copies that it was said to have. */
    int spareDisks;

    boolean isOnlyCopied;

    /** A node whose disk has it, as a job or in a copy. */
    SimNode holder;

    Acknowledged(JobSpec spec) {
      this.spec = spec;
    }
  }

  private final Supplier<Collection<SimNode>> nodes;
  private final Map<String, Acknowledged> acknowledged = new LinkedHashMap<>();
  private final Map<SimNode, List<Acknowledged>> byHolder = new HashMap<>();
  private final Map<String, JobRecord> endings = new HashMap<>();
  private final Map<String, List<SimDriver.Start>> startsByJob = new HashMap<>();
  private final Set<String> waived = new HashSet<>();
  private final List<Runnable> dueChecks = new ArrayList<>();
  private final Map<String, Integer> disksLostAtSending = new HashMap<>();
  private int disksLost;
  private boolean wasStale;

  /** A hand-over that is cut short may leave a finished job at two homes. */
  boolean hasDrains;

  final GraphPromises graphs;
  int handovers;
  boolean hasNamesakes;

  Promises(Supplier<Collection<SimNode>> nodes) {
    graphs = new GraphPromises(nodes);
    this.nodes = nodes;
  }

  /** Returns the node that answers for a job now, or null if no node has it. */
  SimNode homeOf(String job) {
    return homesOf(job)
        .max(Comparator.comparingInt(node -> node.disk.job(job).history().homesBefore().size()))
        .orElse(null);
  }

  private Stream<SimNode> homesOf(String job) {
    return nodes.get().stream().filter(node -> isHome(node, job));
  }

  private static boolean isHome(SimNode node, String job) {
    JobRecord stored = node.disk.job(job);
    return stored != null && !(stored.history().stage() instanceof Stage.Moved);
  }

  void sent(JobSpec spec) {
    disksLostAtSending.putIfAbsent(spec.id(), disksLost);
    if (Journalling.isWaived(spec)) {
      waived.add(spec.id());
    }
  }

  void acknowledged(SimNode home, JobSpec spec, int copies) {
    // A home that has handed a job on answers for it, whatever has become of the heir.
    if (waived.contains(spec.id())
        || (!isHome(home, spec.id()) && home.disk.job(spec.id()) != null)) {
      return;
    }
    Acknowledged job = acknowledged.computeIfAbsent(spec.id(), first -> new Acknowledged(spec));
    job.spareDisks =
        Math.max(
            job.spareDisks,
            copies - 1 - (disksLost - disksLostAtSending.getOrDefault(spec.id(), 0)));
    if (job.holder == null) {
      holdAt(job, home);
      dueChecks.add(() -> checkIsKept(job));
    }
  }

  private void holdAt(Acknowledged job, SimNode node) {
    if (job.holder != null) {
      byHolder.get(job.holder).remove(job);
    }
    job.holder = node;
    job.isOnlyCopied = !isHome(node, job.spec.id());
    byHolder.computeIfAbsent(node, none -> new ArrayList<>()).add(job);
  }

  /** A job may go with the disk only if as many disks have been lost as it had copies. */
  void diskLost(SimNode node) {
    disksLost++;
    for (Acknowledged job : List.copyOf(acknowledged.values())) {
      if (findHolder(job).isEmpty() && job.spareDisks <= 0) {
        forget(job);
      }
      job.spareDisks--;
    }
    List.copyOf(byHolder.getOrDefault(node, List.of())).forEach(this::checkIsKept);
  }

  private void forget(Acknowledged job) {
    acknowledged.remove(job.spec.id());
    byHolder.get(job.holder).remove(job);
  }

  /** Names the acknowledged jobs that do not have one home and a final state. */
  Stream<String> unsettled() {
    return acknowledged.keySet().stream()
        .filter(
            id ->
                homeOf(id) == null
                    || !homeOf(id).disk.job(id).history().isOver()
                    || (homesOf(id).count() > 1
                        && !hasDrains
                        && !isFromStaleCopy()
                        && !missedItsHandIn(id)));
  }

  /**
   * A finished job stays listed twice if its home or its successor is lost before the home has
   * handed it in.
   */
  private boolean missedItsHandIn(String id) {
    List<JobHistory> held = homesOf(id).map(node -> node.disk.job(id).history()).toList();
    return held.stream()
        .allMatch(
            history ->
                history.isOver()
                    && (disksLost > 0
                        || (!history.homesBefore().isEmpty()
                            && history.homesBefore().equals(held.get(0).homesBefore()))));
  }

  /**
   * Returns whether any node has gone on from a copy that may be behind, which waives some
   * promises.
   */
  boolean isFromStaleCopy() {

    return wasStale;
  }

  void written(JournalRecord.PutNote note) {
    wasStale |= note.value().path("stale").asBoolean();
  }

  /** Hears of a record as a disk takes it. It is checked when the event is over. */
  void written(SimNode node, JobRecord job) {
    if (!waived.contains(job.id())) {
      dueChecks.add(() -> checkRecord(node, job));
    }
  }

  List<SimDriver.Start> starts(String job) {
    return startsByJob.getOrDefault(job, List.of());
  }

  void started(SimDriver.Start start) {
    if (!hasNamesakes
        && !waived.contains(start.job())
        && starts(start.job()).stream()
            .anyMatch(
                earlier -> earlier.attempt() == start.attempt() && earlier.rank() == start.rank())
        && !mayRepeatAttempts(start.job())) {
      throw new AssertionError(
          "an attempt started twice: " + starts(start.job()) + " and " + start);
    }
    if (!hasNamesakes && !isFromStaleCopy()) {
      graphs.started(start);
    }
    startsByJob.computeIfAbsent(start.job(), none -> new ArrayList<>()).add(start);
  }

  /**
   * From a stale copy, a job with retries may use an attempt's number again. One without may not.
   */
  private boolean mayRepeatAttempts(String job) {
    SimNode home = homeOf(job);
    return isFromStaleCopy()
        && home != null
        && (home.disk.job(job).spec().retries() > 0 || job.contains(".rerun"));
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
        && node.settings.copies.copies() == 1
        && beyond
            > node.disk.jobs().stream().filter(job -> job.spec().hasTasks()).count() * 3
                + node.disk.jobs().stream().filter(Promises::isHandedOver).count()) {
      throw new AssertionError(node.name + " holds more jobs than its limit");
    }
    if (node.disk.hasChanged() || !dueChecks.isEmpty()) {
      checkDisk(node);
    }
  }

  /** A home may pass its limit by the jobs that it takes while its own are leaving. */
  private static boolean isHandedOver(JobRecord job) {
    return job.history().stage() instanceof Stage.Leaving
        || job.history().stage() instanceof Stage.Moved;
  }

  private void checkDisk(SimNode node) {
    List<Runnable> due = List.copyOf(dueChecks);
    dueChecks.clear();
    due.forEach(Runnable::run);
    // Tests of long queues check their latest jobs; the seeded scenarios stay below this number.
    List<Acknowledged> jobs = byHolder.getOrDefault(node, List.of());
    List.copyOf(jobs.subList(Math.max(0, jobs.size() - MOST_JOBS_CHECKED_PER_EVENT), jobs.size()))
        .forEach(this::checkIsKept);
  }

  private void checkIsKept(Acknowledged job) {
    String id = job.spec.id();
    if (!isHome(job.holder, id) && !job.holder.disk.hasCopyOf(id)) {
      if (job.isOnlyCopied && job.spareDisks < 0 && findHolder(job).isEmpty()) {
        // Both of its disks were lost, and it outlived them by chance in a copy that was being
        // erased.
        forget(job);
        return;
      }
      JobRecord left = job.holder.disk.job(id);
      handovers += left == null ? 0 : 1;
      holdAt(
          job,
          findHolder(job)
              .orElseThrow(
                  () ->
                      new AssertionError(
                          "an acknowledged job is not on its home's disk, nor on any other: %s was last at %s, as %s"
                              .formatted(
                                  id,
                                  job.holder.name,
                                  left == null ? "nothing" : left.history()))));
    }
  }

  private Optional<SimNode> findHolder(Acknowledged job) {
    String id = job.spec.id();
    return Optional.ofNullable(homeOf(id))
        .or(() -> nodes.get().stream().filter(node -> node.disk.hasCopyOf(id)).findFirst());
  }

  private void checkRecord(SimNode home, JobRecord stored) {
    Stage stage = stored.history().stage();
    // Both only point to an heir, which may have ended the job by now.
    if (stage instanceof Stage.Moved || stage instanceof Stage.Leaving) {
      return;
    }
    JobRecord first =
        stage instanceof Stage.Ended
            ? endings.putIfAbsent(stored.id(), stored)
            : endings.get(stored.id());
    Stage before = first == null ? null : first.history().stage();
    // A home that was frozen may write an earlier step after its successor has ended the job.
    boolean isLate = first != null && !(stage instanceof Stage.Ended) && first.isLaterThan(stored);
    if (before != null
        && !isLate
        && !Arrays.equals(Codec.encode(before), Codec.encode(stage))
        && !isFromStaleCopy()) {
      throw new AssertionError(
          "a final state of %s changed from %s to %s at %s"
              .formatted(stored.id(), before, stage, home.name));
    }
    if (stored.history().attempt() > stored.spec().retries() + 1) {
      throw new AssertionError("a job has more attempts than its retries allow: " + stored);
    }
    if (!(stage instanceof Stage.Ended) || stored.spec().hasTasks()) {
      return;
    }
    Job ended = stored.toJob(home.name, null);
    if (before == null && acknowledged.containsKey(stored.id())) {
      checkOutcome(ended);
      checkTimes(ended);
      if (ended.state() == JobState.SUCCEEDED
          && starts(ended.id()).stream().filter(start -> start.attempt() == ended.attempt()).count()
              != stored.spec().worldSize()
          && !isFromStaleCopy()) {
        throw new AssertionError("a job succeeded without all of its workers: " + ended);
      }
    }
    // A job that has one copy, as just after a takeover, may lose its outputs with that disk while
    // its record is on its way.
    boolean mayLackOutputs =
        before != null
            && (isFromStaleCopy() || (disksLost > 0 && stored.history().homesBefore().size() > 1));
    if ((!mayLackOutputs
            && !ended.produced().stream().map(JobOutput::sha256).allMatch(home.collected::contains))
        || (ended.state() == JobState.SUCCEEDED
            && ended.produced().size() < stored.spec().outputs().size())) {
      throw new AssertionError("a job ended before its outputs were home: " + ended);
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
