package dev.edgewise.node.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobState;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Stage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What holds for jobs that wait for others, and for arrays. It goes by what is on the disks. */
final class GraphPromises {
  private final Supplier<Collection<SimNode>> nodes;

  GraphPromises(Supplier<Collection<SimNode>> nodes) {
    this.nodes = nodes;
  }

  /**
   * What a job needs must have succeeded for good before it starts, and it must read what that
   * made.
   */
  void started(SimDriver.Start start) {
    JobRecord job = find(start.job()).orElse(null);
    JobRecord waiter =
        job == null ? null : job.array().map(id -> find(id).orElse(null)).orElse(job);
    if (waiter == null) {
      return;
    }
    for (String id : waiter.spec().prerequisites()) {
      find(id)
          .map(this::lastRerun)
          .map(needed -> needed.toJob("", null))
          .ifPresent(needed -> checkHas(start, waiter, needed));
    }
    Integer cap = waiter.spec().parallel();
    if (cap != null
        && tasksOf(waiter)
                .filter(task -> task.history().stage() instanceof Stage.Dispatched)
                .count()
            > cap) {
      throw new AssertionError("more than " + cap + " tasks of " + waiter.id() + " are out");
    }
  }

  private static void checkHas(SimDriver.Start start, JobRecord waiter, Job needed) {
    if (needed.state() != JobState.SUCCEEDED) {
      throw new AssertionError(start + " came before " + needed);
    }
    List<String> got = start.inputs().stream().map(JobInput::sha256).toList();
    for (JobInput input : waiter.spec().inputs()) {
      long read = needed.produced().stream().map(JobOutput::sha256).filter(got::contains).count();
      if (needed
              .id()
              .replaceFirst("\\.rerun\\d+$", "")
              .equals(String.valueOf(input.job()).replaceFirst("\\.rerun\\d+$", ""))
          && read < (input.each() ? 1 : needed.produced().size())) {
        throw new AssertionError(start + " lacks the output of " + needed);
      }
    }
  }

  /**
   * Once all is quiet, each array must say of its tasks what their own records say. Returns how
   * many there are.
   */
  int checkArrays() {
    List<JobRecord> arrays =
        all()
            .filter(
                job -> job.spec().array() != null || (job.spec().hasTasks() && !job.isBlocked()))
            .toList();
    for (JobRecord array : arrays) {
      Job shown = array.toJob("", null);
      Map<String, Long> counts = new TreeMap<>();
      List<String> made = new ArrayList<>();
      array.allIndices().stream()
          .forEach(
              index -> {
                Optional<Job> task = latestRun(array.id(), index);
                counts.merge(
                    task.map(Job::state).orElse(JobState.CANCELLED).label(), 1L, Long::sum);
                task.filter(job -> job.state() == JobState.SUCCEEDED)
                    .ifPresent(job -> job.produced().forEach(output -> made.add(output.sha256())));
              });
      assertThat(shown.tasks()).as("the counts of %s", array.id()).isEqualTo(counts);
      if (shown.state() == JobState.SUCCEEDED) {
        assertThat(counts).containsOnlyKeys("succeeded");
        assertThat(shown.produced()).extracting(JobOutput::sha256).isEqualTo(made);
      }
    }
    return arrays.size();
  }

  /** Returns the array's own task, or else the one that had succeeded in a run before it. */
  private Optional<Job> latestRun(String array, long index) {
    return find(array + "." + index)
        .map(task -> task.toJob("", null))
        .or(
            () ->
                all()
                    .filter(earlier -> array.equals(earlier.history().rerunAs()))
                    .findFirst()
                    .flatMap(earlier -> latestRun(earlier.id(), index))
                    .filter(task -> task.state() == JobState.SUCCEEDED));
  }

  private JobRecord lastRerun(JobRecord job) {
    return Optional.ofNullable(job.history().rerunAs())
        .flatMap(this::find)
        .map(this::lastRerun)
        .orElse(job);
  }

  private Stream<JobRecord> tasksOf(JobRecord array) {
    return all().filter(job -> job.array().filter(array.id()::equals).isPresent());
  }

  private Stream<JobRecord> all() {
    return nodes.get().stream()
        .flatMap(node -> node.disk.jobs().stream())
        .map(JobRecord::id)
        .distinct()
        .flatMap(id -> find(id).stream());
  }

  /** A home that has been taken over may not know that yet. */
  private Optional<JobRecord> find(String id) {
    return nodes.get().stream()
        .flatMap(node -> Stream.ofNullable(node.disk.job(id)))
        .filter(GraphPromises::isHere)
        .max(Comparator.comparingInt(job -> job.history().homesBefore().size()));
  }

  private static boolean isHere(JobRecord job) {
    return !(job.history().stage() instanceof Stage.Moved);
  }
}
