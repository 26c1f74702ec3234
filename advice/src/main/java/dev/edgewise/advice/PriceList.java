package dev.edgewise.advice;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.internal.Spelling;
import dev.edgewise.learning.advice.Configuration;
import dev.edgewise.learning.advice.MachineType;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Row;
import dev.edgewise.tables.input.Sheet;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Machine types by name, in any letter case. */
final class PriceList {
  private final Path file;
  private final Map<String, MachineType> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private PriceList(Sheet sheet, List<Row> rows) {
    this.file = sheet.file();
    for (Row row : rows) {
      MachineType type = parse(sheet, row);
      MachineType earlier = types.putIfAbsent(type.name(), type);
      if (earlier != null && !figures(earlier).equals(figures(type))) {
        throw row.error(
            BadInputException.quote(type.name()) + " has another size or price in an earlier row");
      }
    }
  }

  /** Takes the sizes and prices from columns of the runs' own sheet. A type needs them once. */
  static PriceList within(Sheet runs) {
    if (!runs.has(Column.PRICE)) {
      throw UnknownColumns.missing(
          runs,
          "there are no prices; give --prices FILE, or add the columns vcpu, memory_gib and usd_per_hour",
          Column.PRICE);
    }
    return new PriceList(
        runs,
        runs.rows().stream()
            .filter(row -> !runs.optionalText(row, Column.PRICE).isEmpty())
            .toList());
  }

  /**
   * Reads a file, which may hold several lists that its column {@code table} tells apart.
   *
   * @param table null for the one that has the most of the types in the runs
   */
  static PriceList read(Path file, @Nullable String table, Sheet runs, ColumnMapping columns) {
    Sheet sheet = columns.read(file);
    for (Column required : List.of(Column.PRICE, Column.VCPUS, Column.MEMORY)) {
      if (!sheet.has(required)) {
        throw UnknownColumns.missing(
            sheet, "the header has no column " + required.title(), required);
      }
    }
    new UnknownColumns(sheet, columns).checkUnits();
    if (sheet.rows().isEmpty()) {
      throw sheet.error("there are no prices below the header");
    }
    Map<String, List<Row>> lists = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Row row : sheet.rows()) {
      String name = sheet.optionalText(row, Column.TABLE);
      lists.computeIfAbsent(name, first -> new ArrayList<>()).add(row);
    }
    if (table != null) {
      List<Row> named = lists.get(table);
      if (named == null) {
        throw new BadInputException(
            "%s: no row has %s in the column table"
                .formatted(file, BadInputException.quote(table)));
      }
      return new PriceList(sheet, named);
    }
    Set<String> needed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    runs.rows().forEach(row -> needed.add(runs.text(row, Column.VM_TYPE)));
    TreeMap<Long, List<String>> byCover = new TreeMap<>();
    lists.forEach(
        (name, rows) -> {
          Stream<String> priced = rows.stream().map(row -> sheet.text(row, Column.VM_TYPE));
          long cover = priced.distinct().filter(needed::contains).count();
          byCover.computeIfAbsent(cover, first -> new ArrayList<>()).add(name);
        });
    List<String> fitting = byCover.lastEntry().getValue();
    if (fitting.size() > 1 && (byCover.lastKey() > 0 || needed.isEmpty())) {
      throw new BadInputException(
          "%s: the tables %s all price these machine types; choose one with --price-table"
              .formatted(file, String.join(", ", fitting)));
    }
    return new PriceList(sheet, requireNonNull(lists.get(fitting.get(0))));
  }

  Collection<MachineType> types() {
    return types.values();
  }

  Configuration configuration(Sheet sheet, Row row) {
    String name = sheet.text(row, Column.VM_TYPE);
    MachineType type = types.get(name);
    if (type == null) {
      throw row.error(
          "%s has no price for the machine type %s%s"
              .formatted(
                  file,
                  BadInputException.quote(name),
                  types.isEmpty()
                      ? ""
                      : "; the nearest is "
                          + BadInputException.quote(Spelling.nearest(name, types.keySet()))));
    }
    double nodes = sheet.has(Column.NODES) ? sheet.positive(row, Column.NODES) : 1;
    if (nodes != (int) nodes) {
      throw sheet.mistake(row, sheet.position(Column.NODES), "is not a number of machines");
    }
    return new Configuration(type, (int) nodes);
  }

  private static MachineType parse(Sheet sheet, Row row) {
    double vcpus = sheet.positive(row, Column.VCPUS);
    double memory = sheet.positive(row, Column.MEMORY);
    String family = sheet.optionalText(row, Column.FAMILY).toLowerCase(Locale.ROOT);
    return new MachineType(
        sheet.text(row, Column.VM_TYPE),
        sheet.optionalText(row, Column.PROVIDER).toLowerCase(Locale.ROOT),
        family.isEmpty() ? Math.round(memory / vcpus) + " GiB per vCPU" : family,
        vcpus,
        memory,
        sheet.positive(row, Column.PRICE));
  }

  private static List<Double> figures(MachineType type) {
    return List.of(type.vcpus(), type.memoryGib(), type.pricePerHour());
  }
}
