package dev.edgewise.loadtests.colocation;

import dev.edgewise.tables.input.NumberStyle;
import dev.edgewise.tables.input.Row;
import dev.edgewise.tables.input.Sheet;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Reads a table of job profiles as a queue of jobs. */
public final class Profiles {
  private static final int MAX_JOBS = 200_000;
  private static final int MAX_KINDS = 1_000;

  private record Titles(List<String> titles) implements Sheet.Column {
    Titles(String... titles) {
      this(List.of(titles));
    }
  }

  private static final Titles NAME = new Titles("name", "job", "kind", "job name", "id");
  private static final Titles SECONDS =
      new Titles("duration_s", "duration", "runtime_s", "runtime", "seconds");
  private static final Titles CPU = new Titles("cpu");
  private static final Titles IO_WAIT = new Titles("iowait");
  private static final Titles MEMORY = new Titles("memory", "mem");
  private static final Titles DISK = new Titles("disk");
  private static final Titles NETWORK = new Titles("network", "net");
  private static final Titles COUNT = new Titles("count", "jobs");

  private static final List<Map.Entry<Titles, String>> LIKELY_TITLES =
      List.of(
          Map.entry(IO_WAIT, ".*wait.*|io"),
          Map.entry(MEMORY, ".*mem.*|ram.*"),
          Map.entry(NETWORK, "net.*|.*network.*|.*bandwidth.*"),
          Map.entry(
              COUNT, ".*(count|jobs|instances|copies|repeat|quantity|qty).*|n|num|number|runs"));

  private Profiles() {}

  /** With a count column the jobs are shuffled by the seed, and otherwise stand as listed. */
  public static List<Profile> read(Path file, int limit, long seed) {
    Sheet sheet =
        Sheet.read(file, NAME, List.of(NAME, SECONDS, CPU, IO_WAIT, MEMORY, DISK, NETWORK, COUNT));
    checkUnknownColumns(sheet);
    List<Profile> jobs = new ArrayList<>();
    Set<String> kinds = new HashSet<>();
    for (Row row : sheet.rows()) {
      Profile profile =
          new Profile(
              sheet.text(row, NAME),
              sheet.positive(row, SECONDS),
              share(sheet, row, CPU),
              optionalShare(sheet, row, IO_WAIT),
              optionalShare(sheet, row, MEMORY),
              share(sheet, row, DISK),
              optionalShare(sheet, row, NETWORK));
      double count = sheet.has(COUNT) ? sheet.positive(row, COUNT) : 1;
      kinds.add(profile.name());
      if (count != Math.rint(count)) {
        throw sheet.mistake(row, sheet.position(COUNT), "is not a whole number");
      }
      if (jobs.size() + count > MAX_JOBS || kinds.size() > MAX_KINDS || profile.seconds() > 1e6) {
        throw row.error(
            "the limits are %d jobs, of %d names and 1000000 s each"
                .formatted(MAX_JOBS, MAX_KINDS));
      }
      jobs.addAll(Collections.nCopies((int) count, profile));
    }
    if (jobs.isEmpty()) {
      throw sheet.error("there are no jobs under this header");
    }
    if (sheet.has(COUNT)) {
      Collections.shuffle(jobs, new Random(seed));
    }
    return List.copyOf(jobs.subList(0, Math.min(limit, jobs.size())));
  }

  /** An optional column under a title that is not known must not take its default unnoticed. */
  private static void checkUnknownColumns(Sheet sheet) {
    for (int position : sheet.others().toArray()) {
      String title = sheet.title(position);
      for (Map.Entry<Titles, String> optional : LIKELY_TITLES) {
        if (!sheet.has(optional.getKey())
            && Sheet.plain(title).matches(optional.getValue())
            && sheet.filled(position).stream().anyMatch(NumberStyle::isNumber)) {
          throw sheet.error(
              "the column '%s' may be %s; give it that title, or remove it"
                  .formatted(title, optional.getKey().titles().get(0)));
        }
      }
    }
  }

  private static double optionalShare(Sheet sheet, Row row, Titles column) {
    return sheet.has(column) ? share(sheet, row, column) : 0;
  }

  private static double share(Sheet sheet, Row row, Titles column) {
    int position = sheet.position(column);
    boolean percent =
        row.fields().get(position).endsWith("%") || sheet.title(position).contains("%");
    double share =
        BigDecimal.valueOf(sheet.number(row, position))
            .movePointLeft(percent ? 2 : 0)
            .doubleValue();
    if (share < 0 || share > 1) {
      throw sheet.mistake(
          row, position, "must be a share of a node: from 0 to 1, or from 0% to 100%");
    }
    return share;
  }
}
