package dev.edgewise.loadtests.jobs;

import dev.edgewise.loadtests.trace.Earliest;
import dev.edgewise.tables.input.NamedColumns;
import dev.edgewise.tables.input.Row;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;

/** Reads the Azure Functions invocation trace of 2021. An invocation arrives when it starts. */
final class AzureFunctionsReader {
  private static final String END = "end_timestamp";
  private static final String DURATION = "duration";

  private AzureFunctionsReader() {}

  static void read(List<Path> files, Earliest<TraceJob> jobs) {
    for (Path file : files) {
      NamedColumns.read(
          file,
          List.of(END, DURATION),
          List.of("app", "func"),
          row -> readInvocation(row, jobs),
          () -> jobs.skip("a row of totals"));
    }
  }

  private static void readInvocation(Row row, Earliest<TraceJob> jobs) {
    String id = Long.toString(jobs.countRow());
    if (row.fields().subList(0, 2).contains("")) {
      jobs.skip("end or duration is empty");
      return;
    }
    BigDecimal duration = row.number(1, DURATION);
    double arrival = row.number(0, END).subtract(duration).doubleValue();
    String kind = TraceJob.kindOf(row.fields().get(2), row.fields().get(3));
    new TraceJob(id, arrival, duration.doubleValue(), kind, 0, 0).addTo(jobs);
  }
}
