package dev.edgewise.loadtests.jobs;

import dev.edgewise.loadtests.jobs.SacctTable.Column;
import dev.edgewise.loadtests.trace.Earliest;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.Set;

/** Reads Slurm's job history, as {@code sacct --parsable2} prints it. */
final class SacctReader {
  private static final Set<String> WAITING = Set.of("PENDING", "PD");
  private static final Set<String> UNFINISHED = Set.of("RUNNING", "R", "SUSPENDED", "S");
  private static final int SECONDS_PER_MINUTE = 60;

  /** Slurm reuses ids, so an id alone does not name a job. */
  private record Submission(String id, double time) {}

  private final Earliest<TraceJob> jobs;
  private final Set<Submission> seen = new HashSet<>();

  private SacctReader(Earliest<TraceJob> jobs) {
    this.jobs = jobs;
  }

  static void read(List<Path> files, Earliest<TraceJob> jobs) {
    SacctReader reader = new SacctReader(jobs);
    files.forEach(file -> SacctTable.read(file, reader::readRow));
  }

  private void readRow(SacctRow row) {
    jobs.countRow();
    String id = row.text(Column.JOB_ID);
    String state = row.text(Column.STATE).toUpperCase(Locale.ROOT);
    if (id.isEmpty() || !Character.isDigit(id.charAt(0))) {
      jobs.skip("a row with no job id");
    } else if (id.contains(".")) {
      jobs.skip("a step of a job");
    } else if (WAITING.contains(state) || row.saysUnknown(Column.START)) {
      jobs.skip("never started");
    } else if (UNFINISHED.contains(state) || row.saysUnknown(Column.END)) {
      jobs.skip("still running when the trace ends");
    } else {
      readJob(id, row);
    }
  }

  private void readJob(String id, SacctRow row) {
    OptionalDouble submitted = row.moment(Column.SUBMIT);
    if (submitted.isEmpty()) {
      jobs.skip("submit time is unknown");
    } else if (!seen.add(new Submission(id, submitted.getAsDouble()))) {
      // A job that spans two reporting periods is in the output of both.
      jobs.skip("a job listed again");
    } else {
      String kind = TraceJob.kindOf(row.text(Column.USER), row.text(Column.JOB_NAME));
      long processors = (long) Math.ceil(row.count(Column.CPUS).orElse(0));
      new TraceJob(
              id, submitted.getAsDouble(), runSeconds(row), kind, processors, requestedSeconds(row))
          .addTo(jobs);
    }
  }

  /**
   * Returns a negative number if it is unknown. Start and End are the last resort, because the time
   * between them includes suspensions and changes of the clock.
   */
  private static double runSeconds(SacctRow row) {
    if (row.has(Column.ELAPSED_RAW)) {
      return row.count(Column.ELAPSED_RAW).orElse(-1);
    }
    if (row.has(Column.ELAPSED)) {
      return row.duration(Column.ELAPSED).orElse(-1);
    }
    return row.moment(Column.END).orElseThrow() - row.moment(Column.START).orElseThrow();
  }

  private static double requestedSeconds(SacctRow row) {
    return row.has(Column.TIMELIMIT_RAW)
        ? SECONDS_PER_MINUTE * row.count(Column.TIMELIMIT_RAW).orElse(0)
        : row.duration(Column.TIMELIMIT).orElse(0);
  }
}
