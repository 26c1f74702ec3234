package dev.edgewise.loadtests.jobs;

import dev.edgewise.loadtests.trace.Earliest;
import dev.edgewise.tables.input.CsvRows;
import dev.edgewise.tables.input.Lines;
import dev.edgewise.tables.input.Row;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Reads the Standard Workload Format of the Parallel Workloads Archive. Titles above the first job
 * and fields after the standard ones are ignored.
 */
final class SwfReader {
  private static final Pattern SPACES = Pattern.compile("\\h+");
  private static final Pattern ANY_SEPARATOR = Pattern.compile("[\\h,;|\"]+");
  private static final Pattern NUMBER = Pattern.compile("-?[\\d.]+");
  private static final Pattern GROUPED_DIGITS =
      Pattern.compile("\\d[\\u00A0\\u202F]\\d{3}|\\t\\d{1,3} \\d{3}\\b");
  private static final int FIELDS = 18;
  private static final int JOB_NUMBER = 0;
  private static final int SUBMIT_TIME = 1;
  private static final int RUN_TIME = 3;
  private static final int PROCESSORS_GIVEN = 4;
  private static final int PROCESSORS_ASKED = 7;
  private static final int TIME_ASKED = 8;
  private static final int USER = 11;
  private static final int EXECUTABLE = 13;

  private final Earliest<TraceJob> jobs;
  private final Set<String> titles = new HashSet<>();
  private boolean pastTitles;

  private SwfReader(Earliest<TraceJob> jobs) {
    this.jobs = jobs;
  }

  static void read(List<Path> files, Earliest<TraceJob> jobs) {
    for (Path file : files) {
      SwfReader reader = new SwfReader(jobs);
      Lines.read(file, (number, text) -> reader.readLine(file, number, text.strip()));
    }
  }

  private void readLine(Path file, long number, String content) {
    if (content.startsWith(";") || content.startsWith("#") || titles.contains(content)) {
      return;
    }
    if (!pastTitles && titles.size() < CsvRows.MAX_TITLE_ROWS && isTitle(content)) {
      titles.add(content);
      return;
    }
    pastTitles = true;
    List<String> fields = SPACES.splitAsStream(content).toList();
    // Digits in groups, as in 12 345, also make more fields, and would shift those that follow.
    boolean extended = fields.size() > FIELDS && !GROUPED_DIGITS.matcher(content).find();
    read(new Row(file, number, extended ? fields.subList(0, FIELDS) : fields));
  }

  /** A job's line is mostly numbers, even if it is damaged or has other separators. */
  private static boolean isTitle(String content) {
    List<String> words = ANY_SEPARATOR.splitAsStream(content).limit(FIELDS).toList();
    long numbers = words.stream().filter(NUMBER.asMatchPredicate()).count();
    return numbers < words.size() && numbers <= FIELDS / 2;
  }

  private void read(Row row) {
    if (row.fields().isEmpty()) {
      return;
    }
    jobs.countRow();
    row.requireFields(FIELDS, "SWF, separated by spaces,");
    long id = row.wholeNumber(JOB_NUMBER, "the job number");
    double submitted = row.number(SUBMIT_TIME, "the submit time").doubleValue();
    double ran = row.number(RUN_TIME, "the run time").doubleValue();
    if (submitted < 0) {
      jobs.skip("submit time is unknown");
    } else {
      String kind = TraceJob.kindOf(name(row, USER), name(row, EXECUTABLE));
      double given = amount(row, PROCESSORS_GIVEN, "the number of processors");
      double processors =
          given > 0 ? given : amount(row, PROCESSORS_ASKED, "the requested number of processors");
      double requested = amount(row, TIME_ASKED, "the requested time");
      new TraceJob(Long.toString(id), submitted, ran, kind, (long) Math.ceil(processors), requested)
          .addTo(jobs);
    }
  }

  /** Is empty for the format's -1, which means unknown. */
  private static String name(Row row, int column) {
    String text = row.fields().get(column);
    return text.startsWith("-") || row.isMissing(column) ? "" : text;
  }

  /** Is 0 if unknown. */
  private static double amount(Row row, int column, String name) {
    return row.isMissing(column) ? 0 : Math.max(0, row.number(column, name).doubleValue());
  }
}
