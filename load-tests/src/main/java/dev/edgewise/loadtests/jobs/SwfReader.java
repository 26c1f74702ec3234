package dev.edgewise.loadtests.jobs;

import dev.edgewise.loadtests.trace.Lines;
import dev.edgewise.loadtests.trace.Row;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Reads the Standard Workload Format of the Parallel Workloads Archive. Processor counts are
 * ignored.
 */
final class SwfReader {
  private static final Pattern SPACES = Pattern.compile("\\h+");
  private static final int FIELDS = 18;
  private static final int JOB_NUMBER = 0;
  private static final int SUBMIT_TIME = 1;
  private static final int RUN_TIME = 3;

  private SwfReader() {}

  static void read(List<Path> files, JobCollector collector) {
    for (Path file : files) {
      Lines.read(
          file,
          (number, text) -> {
            String content = text.strip();
            if (!content.startsWith(";") && !content.startsWith("#")) {
              read(new Row(file, number, SPACES.splitAsStream(content).toList()), collector);
            }
          });
    }
  }

  private static void read(Row row, JobCollector collector) {
    if (row.fields().isEmpty()) {
      return;
    }
    collector.countRow();
    row.requireFields(FIELDS, "SWF, separated by spaces,");
    long id = row.wholeNumber(JOB_NUMBER, "the job number");
    double submitted = row.number(SUBMIT_TIME, "the submit time").doubleValue();
    double ran = row.number(RUN_TIME, "the run time").doubleValue();
    if (submitted < 0) {
      collector.skip("submit time is unknown");
    } else {
      collector.add(Long.toString(id), submitted, ran);
    }
  }
}
