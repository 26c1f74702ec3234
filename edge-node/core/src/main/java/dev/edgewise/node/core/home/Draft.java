package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.Indices;
import dev.edgewise.api.internal.format.TaskId;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A job that is about to be accepted, with the history that it is to begin with. */
record Draft(JobSpec spec, JobHistory history) {
  static Draft of(JobSpec spec) {
    return new Draft(spec, JobHistory.NEW);
  }

  /** Returns the one of these drafts that has the id, or that is an array with such a task. */
  static Optional<Draft> providing(String id, Map<String, Draft> byId) {
    return Optional.ofNullable(byId.get(id))
        .or(
            () ->
                TaskId.parse(id)
                    .flatMap(
                        task ->
                            Optional.ofNullable(byId.get(task.array()))
                                .filter(array -> array.mayHave(task))));
  }

  private boolean mayHave(TaskId task) {
    return spec.array() == null
        ? spec.hasTasks()
        : Indices.parse(spec.array()).contains(task.index());
  }

  String id() {
    return requireNonNull(spec.id());
  }

  /** Returns the ids of the jobs that it will wait for. One that has its inputs waits for none. */
  List<String> prerequisites() {
    return history.inputs() == null ? spec.prerequisites() : List.of();
  }

  /** Returns the same job, to be run on the machine type that tuning chose, if it chose one. */
  Draft on(Optional<String> machineType) {
    return machineType.isEmpty() || history.machineType() != null
        ? this
        : new Draft(spec, JobHistory.forMachineType(machineType.get()));
  }

  JobRecord asRecord(long key, String tenant, Instant submittedAt) {
    return new JobRecord(key, tenant, spec, submittedAt, history);
  }
}
