package dev.edgewise.advice;

import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Sheet;
import java.util.List;
import java.util.Locale;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Refuses a table in which an unknown column may hold what would otherwise take its default. */
record UnknownColumns(Sheet sheet, ColumnMapping mapping) {
  private static final Pattern COUNT = Pattern.compile("(x ?)?[1-9]\\d{0,4}([.,]0+)?( ?\\p{L}+)?");
  private static final Pattern COUNT_TITLE =
      Pattern.compile(
          ".*(node|instance|machine|worker|server|host|vm|executor)s?(count|num|used|qty)?");
  private static final Pattern MEASURE_TITLE =
      Pattern.compile(
          ".*(pct|percent|cpu|core|mem|ram|disk|net|iowait|util|load|rate|pers|bytes|cost|price|usd|time|date|year|seed).*"
              + "|.*([kmg]i?b|id|index)|runs?|(run|trial|row)(no|number)?|sample.*");
  private static final Pattern STATUS_TITLE =
      Pattern.compile(
          ".*(status|state|exit|fail|error|succe|outcome|crash|killed|timedout).*|rc|oom");
  private static final Pattern WORKLOAD_TITLE =
      Pattern.compile("(workload|job|app|application|benchmark|task|program)(name|type)?");
  private static final Pattern UNIT_TITLE =
      Pattern.compile("(run|runtime|time|duration|price|billing)?(units?|period)|per|uom");

  void checkRuns() {
    checkCount();
    check(
        "how a run ended",
        UnknownColumns::mayBeStatus,
        Column.COMPLETED,
        Column.FAILED,
        Column.EXIT_CODE);
    check(
        "the workload",
        (title, cells) ->
            WORKLOAD_TITLE.matcher(title).matches() && cells.stream().distinct().count() > 1,
        Column.WORKLOAD,
        Column.APP);
    checkUnits();
  }

  void checkCount() {
    check("the number of machines", UnknownColumns::mayBeCount, Column.NODES);
  }

  /** A unit in a column of its own is not applied, so it must be the one that is assumed. */
  void checkUnits() {
    for (int position : unknown()) {
      String title = sheet.title(position);
      String assumed =
          sheet.has(Column.RUNTIME) ? "s|secs?|seconds?" : "(per )?(h|hrs?|hours?|hourly)";
      boolean applies = sheet.has(Column.RUNTIME) || sheet.has(Column.PRICE);
      if (applies
          && UNIT_TITLE.matcher(Sheet.plain(title)).matches()
          && !cells(position).stream().allMatch(cell -> cell.matches(assumed))) {
        throw sheet.error(
            "the column %s may hold a unit; put a time's unit in its cell or title, like 5min or runtime_min, give prices by the hour, and add --column '%s=%s'"
                .formatted(BadInputException.quote(title), title, ColumnMapping.OTHER));
      }
    }
  }

  /** Words the lack of a required column, naming those that might be it. */
  static BadInputException missing(Sheet sheet, String problem, Column column) {
    String others =
        sheet
            .others()
            .mapToObj(sheet::title)
            .map(BadInputException::quote)
            .collect(Collectors.joining(", "));
    return sheet.error(
        others.isEmpty()
            ? problem
            : "%s; if one of %s holds that, name it like --column TITLE=%s"
                .formatted(problem, others, column.title()));
  }

  private void check(String meaning, BiPredicate<String, List<String>> suspect, Column... absent) {
    if (Stream.of(absent).anyMatch(sheet::has)) {
      return;
    }
    for (int position : unknown()) {
      String title = sheet.title(position);
      if (suspect.test(Sheet.plain(title.replace("%", "pct")), cells(position))) {
        throw sheet.error(
            "the column %s may hold %s; give %s if it does, and --column '%s=%s' if not"
                .formatted(
                    BadInputException.quote(title),
                    meaning,
                    Stream.of(absent)
                        .map(column -> "--column '%s=%s'".formatted(title, column.title()))
                        .collect(Collectors.joining(" or ")),
                    title,
                    ColumnMapping.OTHER));
      }
    }
  }

  // A column with no title is the row number that data tools write.
  private List<Integer> unknown() {
    return sheet
        .others()
        .filter(
            position -> !sheet.title(position).isEmpty() && !mapping.names(sheet.title(position)))
        .filter(position -> !sheet.filled(position).isEmpty())
        .boxed()
        .toList();
  }

  private List<String> cells(int position) {
    return sheet.filled(position).stream().map(cell -> cell.toLowerCase(Locale.ROOT)).toList();
  }

  private static boolean mayBeCount(String title, List<String> cells) {
    if (cells.stream().allMatch("1"::equals)) {
      return false;
    }
    return COUNT_TITLE.matcher(title).matches()
        ? cells.stream().anyMatch(COUNT.asMatchPredicate())
        : !MEASURE_TITLE.matcher(title).matches()
            && cells.stream().allMatch(COUNT.asMatchPredicate());
  }

  private static boolean mayBeStatus(String title, List<String> cells) {
    boolean anyNo = cells.stream().anyMatch(RunCells.NO.asMatchPredicate());
    boolean anyYes = cells.stream().anyMatch(RunCells.YES.asMatchPredicate());
    boolean nothingElse =
        cells.stream().allMatch(RunCells.NO.asMatchPredicate().or(RunCells.YES.asMatchPredicate()));
    boolean failureInWords =
        cells.stream()
            .anyMatch(
                cell ->
                    cell.length() > 2
                        && !cell.startsWith("0")
                        && RunCells.NO.matcher(cell).matches());
    return STATUS_TITLE.matcher(title).matches()
        || failureInWords
        || (anyNo && anyYes && nothingElse);
  }
}
