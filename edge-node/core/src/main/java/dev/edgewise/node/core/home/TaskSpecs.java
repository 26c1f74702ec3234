package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Tags;
import dev.edgewise.api.internal.format.TaskId;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.job.TaskTally;
import dev.edgewise.node.model.run.AttemptOutcome;
import java.util.List;
import java.util.Optional;

/** Describes the tasks of one array as jobs. */
final class TaskSpecs {

  private final JobSpec shared;
  private final List<JobInput> files;
  private final int digits;

  TaskSpecs(JobRecord array) {
    List<JobInput> inputs = requireNonNullElse(array.history().inputs(), array.spec().inputs());
    files = inputs.stream().filter(JobInput::each).toList();
    digits = Long.toString(array.allIndices().last()).length();
    shared =
        ordinary(array).inputs(inputs.stream().filter(input -> !input.each()).toList()).build();
  }

  /** Describes a task without its inputs, which its array may not have. */
  static JobSpec outline(JobRecord array, String id) {
    return ordinary(array).id(id).inputs(List.of()).build();
  }

  /** Returns the task as a cancelled job, if the array ended before the task's turn came. */
  static Optional<JobRecord> cutOff(JobRecord array, TaskId task) {
    TaskTally tally = array.history().tasks();
    if (!(array.history().stage() instanceof Stage.Ended ended)
        || !array.spec().hasTasks()
        || !array.indices().contains(task.index())
        || (tally != null && task.index() < tally.madeBelow())) {
      return Optional.empty();
    }
    AttemptOutcome outcome =
        AttemptOutcome.unreported(JobState.CANCELLED, "its array ended before its turn came");
    return Optional.of(
        new JobRecord(
            array.key(),
            array.tenant(),
            outline(array, task.toString()),
            array.submittedAt(),
            JobHistory.NEW.end(outcome, ended.at())));
  }

  JobSpec of(long index) {
    JobSpec.Builder task =
        shared.toBuilder().id(new TaskId(requireNonNull(shared.id()), index).toString());
    JobInput file = files.isEmpty() ? null : files.get((int) index);
    if (file != null) {
      task.input(file.withEach(false));
    }
    // A handler or a function has no environment, and finds the index at the end of its job's id.
    if (shared.handler() == null) {
      task.env(TaskId.INDEX_VARIABLE, Long.toString(index));
      if (file != null) {
        task.env(TaskId.FILE_VARIABLE, file.name());
      }
    }
    return task.build();
  }

  /** Returns a task's output as its array's. Zeros lead, so that names sort as indices do. */
  JobOutput gathered(long index, JobOutput made) {
    String number = Long.toString(index);
    return new JobOutput(
        "0".repeat(digits - number.length()) + number + "/" + made.name(),
        made.sha256(),
        made.size(),
        made.mode());
  }

  private static JobSpec.Builder ordinary(JobRecord array) {
    return array.spec().toBuilder()
        .array(null)
        .parallel(null)
        .after(List.of())
        .tag(Tags.ARRAY, array.id());
  }
}
