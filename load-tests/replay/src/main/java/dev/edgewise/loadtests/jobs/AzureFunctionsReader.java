package dev.edgewise.loadtests.jobs;

import dev.edgewise.tables.input.NamedColumns;
import dev.edgewise.tables.input.Row;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;

/** Reads the Azure Functions invocation trace of 2021. An invocation arrives when it starts. */
final class AzureFunctionsReader {
  private static final String END = "end_timestamp";
  private static final String DURATION = "duration";

  private final JobCollector collector;
  private long invocations;

  private AzureFunctionsReader(JobCollector collector) {
    this.collector = collector;
  }

  static void read(List<Path> files, JobCollector collector) {
    AzureFunctionsReader reader = new AzureFunctionsReader(collector);
    for (Path file : files) {
      NamedColumns.read(
          file,
          List.of(END, DURATION),
          reader::readInvocation,
          () -> collector.skip("a row of totals"));
    }
  }

  private void readInvocation(Row row) {
    collector.countRow();
    String id = Long.toString(++invocations);
    if (row.fields().contains("")) {
      collector.skip("end or duration is empty");
      return;
    }
    BigDecimal duration = row.number(1, DURATION);
    collector.add(id, row.number(0, END).subtract(duration).doubleValue(), duration.doubleValue());
  }
}
