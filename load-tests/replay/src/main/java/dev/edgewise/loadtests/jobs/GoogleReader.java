package dev.edgewise.loadtests.jobs;

import dev.edgewise.loadtests.trace.Earliest;
import dev.edgewise.tables.input.CsvRows;
import dev.edgewise.tables.input.Row;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Reads the job_events table of Google's 2011 cluster trace. A job arrives when it is first
 * submitted and runs from its first scheduling until it first stops. Its events may lie in any
 * order and file.
 */
final class GoogleReader {
  private static final int FIELDS = 8;
  private static final int TIME = 0;
  private static final int JOB_ID = 2;
  private static final int EVENT = 3;
  private static final int USER = 4;
  private static final int LOGICAL_NAME = 7;
  private static final int LAST_EVENT_TYPE = 8;
  private static final double MICROS_PER_SECOND = 1e6;
  private static final long BEFORE_TRACE = 0;

  /** The trace's own mark for "after the window", which is also what a missing event means. */
  private static final long NEVER = Long.MAX_VALUE;

  private static final class Life {
    long submitted = NEVER;
    long scheduled = NEVER;
    long stopped = NEVER;
    int submissions;
    String kind = "";
  }

  private final SortedMap<Long, Life> lives = new TreeMap<>();
  private final Earliest<TraceJob> jobs;

  private GoogleReader(Earliest<TraceJob> jobs) {
    this.jobs = jobs;
  }

  static void read(List<Path> files, Earliest<TraceJob> jobs) {
    GoogleReader reader = new GoogleReader(jobs);
    for (Path file : files) {
      CsvRows.read(file, reader::readEvent);
    }
    reader.lives.forEach(reader::collect);
  }

  private void readEvent(Row row) {
    jobs.countRow();
    row.requireFields(FIELDS, "Google's job_events table, which has no header,");
    long time = row.wholeNumber(TIME, "the time");
    long event = row.wholeNumber(EVENT, "the event type");
    if (time < 0) {
      throw row.error("the time " + time + " is negative");
    }
    if (event < 0 || event > LAST_EVENT_TYPE) {
      throw row.error(
          "the event type must be from 0 to %d, not %d".formatted(LAST_EVENT_TYPE, event));
    }
    Life life = lives.computeIfAbsent(row.wholeNumber(JOB_ID, "the job id"), id -> new Life());
    switch ((int) event) {
      case 0 -> {
        if (time < life.submitted) {
          life.submitted = time;
          life.kind = TraceJob.kindOf(row.fields().get(USER), row.fields().get(LOGICAL_NAME));
        }
        life.submissions++;
      }
      case 1 -> life.scheduled = Math.min(life.scheduled, time);
      // Evicted, failed, finished, killed or lost.
      case 2, 3, 4, 5, 6 -> life.stopped = Math.min(life.stopped, time);
      default -> {
        // Updates change nothing that a replay uses.
      }
    }
  }

  private void collect(long id, Life life) {
    if (life.submitted == BEFORE_TRACE || life.submitted == NEVER) {
      jobs.skip("submitted before the trace");
    } else if (life.scheduled == NEVER || life.stopped < life.scheduled) {
      jobs.skip("never started");
    } else if (life.stopped == NEVER) {
      jobs.skip("still running when the trace ends");
    } else {
      double ran = (double) (life.stopped - life.scheduled) / MICROS_PER_SECOND;
      double submitted = (double) life.submitted / MICROS_PER_SECOND;
      new TraceJob(Long.toString(id), submitted, ran, life.kind, 0, 0).addTo(jobs);
    }
    for (int again = 1; again < life.submissions; again++) {
      jobs.skip("a job submitted again");
    }
  }
}
