package dev.edgewise.node.model.journal;

import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobState;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a home journals of an array while its tasks are under way. Each names it by its key. */
public interface TaskNotes {
  Topic<Cursor> CURSORS = new Topic<>("array", Cursor.class);
  Topic<Result> RESULTS = new Topic<>("task", Result.class);

  /** Returns the key of the array that a note is about, if it is of these topics. */
  static Optional<String> arrayOf(JournalRecord.PutNote note) {
    return note.topic().equals(CURSORS.name()) || note.topic().equals(RESULTS.name())
        ? Optional.of(note.name().split("/", 2)[0])
        : Optional.empty();
  }

  /**
   * How far an array has got.
   *
   * @param next the tasks below this index have become jobs
   * @param stoppedBecause says why no more will, if so
   */
  record Cursor(long array, long next, @Nullable String stoppedBecause) {
    public String name() {
      return Long.toString(array);
    }
  }

  /**
   * How a task ended. One that succeeded and left nothing to gather needs none. Only the first that
   * did not succeed has a cause.
   */
  record Result(
      long array, long index, JobState state, List<JobOutput> outputs, @Nullable String cause) {
    public String name() {
      return array + "/" + index;
    }
  }
}
