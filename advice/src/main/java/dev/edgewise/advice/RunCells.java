package dev.edgewise.advice;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.learning.advice.Configuration;
import dev.edgewise.learning.advice.Run;
import dev.edgewise.tables.input.NumberStyle;
import dev.edgewise.tables.input.Row;
import dev.edgewise.tables.input.Sheet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads what a row says of its run: how long it took, how it ended, and its metrics. */
final class RunCells {
  private static final Map<Column, Double> SECONDS_PER_UNIT =
      Map.of(
          Column.SECONDS,
          1.0,
          Column.RUNTIME,
          1.0,
          Column.MINUTES,
          60.0,
          Column.HOURS,
          3_600.0,
          Column.MILLISECONDS,
          0.001);
  private static final Pattern CLOCK =
      Pattern.compile("(\\d{1,5}):([0-5]\\d):([0-5]\\d(\\.\\d{1,9})?)");
  static final Pattern YES =
      Pattern.compile(
          "1([.,]0+)?|y|yes|true|ok|done|pass(ed)?|complete(d)?|succe(ss|eded)|finished");
  static final Pattern NO =
      Pattern.compile("0([.,]0+)?|n|no|false|fail(ed|ure)?|error|oom|killed|timed? ?out|lost");

  /** Numbers that people note beside a run, and that say nothing of how it behaved. */
  private static final Pattern BOOKKEEPING =
      Pattern.compile(
          "|runs?|runtime.*|sample.*|.*(cost|price|usd).*|(run|trial|row)?(id|no|number|index)?|date|time(stamp)?|year");

  private final Sheet sheet;
  private final Column time;
  private final Map<String, Integer> metrics = new TreeMap<>();

  RunCells(Sheet sheet) {
    this.sheet = sheet;
    this.time =
        Stream.of(Column.SECONDS, Column.RUNTIME, Column.MINUTES, Column.HOURS, Column.MILLISECONDS)
            .filter(sheet::has)
            .findFirst()
            .orElseThrow(
                () ->
                    UnknownColumns.missing(
                        sheet,
                        "the header has no column runtime_s, runtime_ms, runtime_min or runtime_h",
                        Column.SECONDS));
    sheet
        .others()
        .filter(this::isMetric)
        .forEach(position -> metrics.put(sheet.title(position), position));
  }

  List<String> metricNames() {
    return List.copyOf(metrics.keySet());
  }

  /** Returns nothing for a run that is only planned: it has no time, and has not failed. */
  Optional<Run> run(Row row, String workload, Configuration configuration) {
    boolean completed = completed(row);
    boolean timed = !sheet.optionalText(row, time).isEmpty();
    if (completed && !timed) {
      return Optional.empty();
    }
    double seconds = timed ? seconds(row) : 0;
    if (seconds < 0 || (completed && seconds == 0)) {
      throw sheet.mistake(row, sheet.position(time), "must be above 0");
    }
    Map<String, Double> values = new HashMap<>();
    metrics.forEach(
        (name, position) -> {
          if (NumberStyle.isNumber(row.fields().get(position))) {
            values.put(name, sheet.number(row, position));
          }
        });
    return Optional.of(new Run(workload, configuration, seconds, completed, values));
  }

  private boolean isMetric(int position) {
    List<String> filled = sheet.filled(position);
    return !BOOKKEEPING.matcher(Sheet.plain(sheet.title(position))).matches()
        && !filled.isEmpty()
        && 2 * filled.stream().filter(NumberStyle::isNumber).count() >= filled.size();
  }

  private boolean completed(Row row) {
    boolean exitedWell =
        sheet.optionalText(row, Column.EXIT_CODE).isEmpty()
            || sheet.number(row, sheet.position(Column.EXIT_CODE)) == 0;
    return says(row, Column.COMPLETED, true) && !says(row, Column.FAILED, false) && exitedWell;
  }

  private boolean says(Row row, Column column, boolean ifEmpty) {
    String cell = sheet.optionalText(row, column);
    if (cell.isEmpty()) {
      return ifEmpty;
    }
    String word = cell.toLowerCase(Locale.ROOT);
    boolean yes = YES.matcher(word).matches();
    // Under "failed", "ok" would read as yes and "oom" as no, so only a plain yes or no is taken.
    if ((!yes && !NO.matcher(word).matches())
        || (column == Column.FAILED && !word.matches("[\\d.,]+|y|n|yes|no|true|false"))) {
      throw sheet.mistake(row, sheet.position(column), "is neither yes nor no");
    }
    return yes;
  }

  private double seconds(Row row) {
    String cell = sheet.text(row, time);
    if (NumberStyle.isNumber(cell)) {
      return sheet.number(row, sheet.position(time)) * requireNonNull(SECONDS_PER_UNIT.get(time));
    }
    Matcher clock = CLOCK.matcher(cell);
    if (clock.matches()) {
      return Integer.parseInt(clock.group(1)) * 3_600.0
          + Integer.parseInt(clock.group(2)) * 60
          + Double.parseDouble(clock.group(3));
    }
    try {
      // No run takes months, so 3M has one meaning here.
      return Durations.toMicros(Durations.parse(cell.toLowerCase(Locale.ROOT))) / 1e6;
    } catch (IllegalArgumentException unreadable) {
      throw sheet.mistake(
          row, sheet.position(time), "is not a run time; write a number, 4m30s or 0:04:30");
    }
  }
}
