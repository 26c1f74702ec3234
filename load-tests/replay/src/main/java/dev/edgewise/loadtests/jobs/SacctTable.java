package dev.edgewise.loadtests.jobs;

import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.CsvRows;
import dev.edgewise.tables.input.Lines;
import dev.edgewise.tables.input.Row;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the header of sacct's output, and splits its lines. That output is not CSV: sacct quotes
 * nothing, so a job's name may hold quotes and even bars.
 */
final class SacctTable {
  private static final String COMMAND =
      "sacct --allusers --allocations --parsable2 --starttime now-30days"
          + " --format JobID,User,JobName,Submit,Start,End,Elapsed,Timelimit,NCPUS,State";
  private static final Pattern NOT_LETTERS = Pattern.compile("[^a-z]");

  /** What a replay reads, under each name that sacct has for it, the best first. */
  enum Column {
    JOB_ID("JobID", "JobIDRaw"),
    USER("User", "UID"),
    JOB_NAME("JobName"),
    SUBMIT("Submit"),
    START("Start"),
    END("End"),
    ELAPSED("Elapsed"),
    ELAPSED_RAW("ElapsedRaw"),
    TIMELIMIT("Timelimit"),
    TIMELIMIT_RAW("TimelimitRaw"),
    CPUS("NCPUS", "AllocCPUS"),
    STATE("State");

    private final String title;
    private final String otherTitle;

    Column(String title) {
      this(title, title);
    }

    Column(String title, String otherTitle) {
      this.title = title;
      this.otherTitle = otherTitle;
    }

    String title() {
      return title;
    }
  }

  private final Path file;
  private final Consumer<SacctRow> handler;
  private Map<Column, Integer> columns = Map.of();
  private List<String> header = List.of();
  private boolean separatedByBars;
  private int titleRows;

  private SacctTable(Path file, Consumer<SacctRow> handler) {
    this.file = file;
    this.handler = handler;
  }

  static void read(Path file, Consumer<SacctRow> handler) {
    SacctTable table = new SacctTable(file, handler);
    Lines.read(file, table::readLine);
    if (table.header.isEmpty()) {
      throw table.noHeader();
    }
  }

  private void readLine(long number, String text) {
    if (text.startsWith("# ")) {
      return;
    }
    if (header.isEmpty()) {
      lookForHeader(number, text);
      return;
    }
    Row row = split(number, text);
    if (!row.filled().isEmpty() && !row.fields().equals(header)) {
      Row whole = separatedByBars ? withWholeName(row) : row;
      whole.requireFields(new Row(file, number, header).filled().size(), "the header");
      handler.accept(new SacctRow(whole, columns));
    }
  }

  private void lookForHeader(long number, String text) {
    separatedByBars = text.contains("|");
    Row row = split(number, text);
    Map<Column, Integer> found = columnsOf(row.fields());
    if (found.size() < 2) {
      if (++titleRows > CsvRows.MAX_TITLE_ROWS) {
        throw noHeader();
      }
      return;
    }
    List<String> missing = missingFrom(found);
    if (!missing.isEmpty()) {
      throw row.error(
          "the header lacks %s; make the file with: %s"
              .formatted(String.join(", and ", missing), COMMAND));
    }
    header = row.fields();
    columns = found;
  }

  private static Map<Column, Integer> columnsOf(List<String> fields) {
    List<String> titles = fields.stream().map(SacctTable::letters).toList();
    Map<Column, Integer> found = new EnumMap<>(Column.class);
    for (Column column : Column.values()) {
      Stream.of(column.title, column.otherTitle)
          .map(title -> titles.indexOf(letters(title)))
          .filter(index -> index >= 0)
          .findFirst()
          .ifPresent(index -> found.put(column, index));
    }
    return found;
  }

  private static List<String> missingFrom(Map<Column, Integer> found) {
    List<String> missing = new ArrayList<>();
    Stream.of(Column.JOB_ID, Column.SUBMIT)
        .filter(column -> !found.containsKey(column))
        .forEach(column -> missing.add(column.title));
    if (!found.containsKey(Column.ELAPSED)
        && !found.containsKey(Column.ELAPSED_RAW)
        && !(found.containsKey(Column.START) && found.containsKey(Column.END))) {
      missing.add("Elapsed (or ElapsedRaw, or Start with End)");
    }
    return missing;
  }

  /** A file without bars has been through a spreadsheet, and is CSV. */
  private Row split(long number, String text) {
    return new Row(
        file,
        number,
        separatedByBars
            ? Stream.of(text.split("\\|", -1)).map(SacctTable::unquoted).toList()
            : CsvRows.split(file, number, text));
  }

  /** Joins the pieces of a job's name that holds bars. */
  private Row withWholeName(Row row) {
    Integer name = columns.get(Column.JOB_NAME);
    int surplus = row.fields().size() - header.size();
    if (name == null || surplus <= 0 || row.filled().size() <= name + surplus) {
      return row;
    }
    List<String> fields = new ArrayList<>(row.fields());
    List<String> pieces = fields.subList(name, name + surplus + 1);
    String joined = String.join("|", pieces);
    pieces.clear();
    fields.add(name, joined);
    return new Row(file, row.line(), fields);
  }

  private static String unquoted(String field) {
    String text = field.strip();
    boolean quoted = text.length() > 1 && text.startsWith("\"") && text.endsWith("\"");
    return quoted ? text.substring(1, text.length() - 1).strip() : text;
  }

  private static String letters(String title) {
    return NOT_LETTERS.matcher(title.toLowerCase(Locale.ROOT)).replaceAll("");
  }

  private BadInputException noHeader() {
    return BadInputException.at(
        file,
        1,
        "expected a header with the columns JobID, Submit and Elapsed between bars; make the file with: "
            + COMMAND);
  }
}
