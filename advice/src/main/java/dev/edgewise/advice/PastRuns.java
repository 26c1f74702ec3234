package dev.edgewise.advice;

import static java.util.Objects.requireNonNull;

import dev.edgewise.learning.advice.Configuration;
import dev.edgewise.learning.advice.Run;
import dev.edgewise.tables.input.Row;
import dev.edgewise.tables.input.Sheet;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table of runs, joined to its prices.
 *
 * @param runs in the file's order
 * @param sizes of the runs' inputs, in the same order
 * @param applications each workload's, which is the workload itself unless a column says otherwise
 * @param listed every configuration that has a row, planned ones included
 * @param otherColumns the titles that are no {@link Column}, metrics included
 * @param planned how many rows have no run time yet
 */
record PastRuns(
    Path file,
    List<Run> runs,
    InputSizes sizes,
    Map<String, String> applications,
    Set<Configuration> listed,
    int planned,
    List<String> metrics,
    List<String> otherColumns,
    PriceList prices) {
  /** Searches break ties by position, which must not depend on how a sheet is sorted. */
  static final Comparator<Configuration> ORDER =
      Comparator.comparing(
              (Configuration each) -> each.machine().name(), String.CASE_INSENSITIVE_ORDER)
          .thenComparingInt(Configuration::nodes);

  /** The workload of a table that has no column for it. */
  static final String ONLY_WORKLOAD = "the job";

  static PastRuns read(AdviceFiles files) {
    Sheet sheet = files.columns().read(files.runs());
    RunCells cells = new RunCells(sheet);
    PriceList prices =
        files.prices() == null
            ? PriceList.within(sheet)
            : PriceList.read(files.prices(), files.priceTable(), sheet, files.columns());
    new UnknownColumns(sheet, files.columns()).checkRuns();
    List<Run> runs = new ArrayList<>();
    List<Row> rowsOfRuns = new ArrayList<>();
    Set<Configuration> listed = new TreeSet<>(ORDER);
    TreeMap<String, String> applications = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Column name = sheet.has(Column.WORKLOAD) ? Column.WORKLOAD : Column.APP;
    for (Row row : sheet.rows()) {
      Configuration configuration = prices.configuration(sheet, row);
      listed.add(configuration);
      String typed = sheet.has(name) ? sheet.text(row, name) : ONLY_WORKLOAD;
      String application = sheet.optionalText(row, Column.APP);
      applications.putIfAbsent(
          typed, (application.isEmpty() ? typed : application).toLowerCase(Locale.ROOT));
      // The spelling that came first.
      String workload = requireNonNull(applications.ceilingKey(typed));
      cells
          .run(row, workload, configuration)
          .ifPresent(
              run -> {
                runs.add(run);
                rowsOfRuns.add(row);
              });
    }
    InputSizes sizes = InputSizes.read(sheet, rowsOfRuns);
    IntStream unused =
        sheet.has(Column.INPUT_SIZE) && !sizes.areGiven()
            ? IntStream.concat(sheet.others(), IntStream.of(sheet.position(Column.INPUT_SIZE)))
            : sheet.others();
    return new PastRuns(
        files.runs(),
        runs,
        sizes,
        applications,
        listed,
        sheet.rows().size() - runs.size(),
        cells.metricNames(),
        unused.mapToObj(sheet::title).filter(title -> !title.isEmpty()).toList(),
        prices);
  }

  Stream<SizedRun> sizedRuns() {
    return IntStream.range(0, runs.size()).mapToObj(i -> new SizedRun(runs.get(i), sizes.ofRun(i)));
  }

  /**
   * Returns the runs with each input size of a workload as a workload of its own, by its origin.
   */
  Map<String, List<Run>> apartBySize() {
    return sizedRuns()
        .collect(
            Collectors.groupingBy(
                each -> each.run().workload(),
                TreeMap::new,
                Collectors.mapping(this::namedWithSize, Collectors.toList())));
  }

  private Run namedWithSize(SizedRun sized) {
    Run run = sized.run();
    return sizes.areGiven()
        ? new Run(
            run.workload() + " at " + sized.size(),
            run.configuration(),
            run.seconds(),
            run.completed(),
            run.metrics())
        : run;
  }
}
