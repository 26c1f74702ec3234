package dev.edgewise.cli.options;

import dev.edgewise.loadtests.report.Answers;
import dev.edgewise.loadtests.report.Chart;
import dev.edgewise.loadtests.report.HtmlReport;
import dev.edgewise.loadtests.report.JsonReport;
import dev.edgewise.loadtests.report.Reportable;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.OutputFiles;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** How a comparison is shown: as text or JSON, and as a page besides. */
public final class ResultOptions {
  @Spec(Spec.Target.MIXEE)
  public CommandSpec spec;

  // The order puts these after a command's own flags in its help.
  @Option(names = "--json", order = 97, description = "Print one JSON document.")
  public boolean json;

  private @Nullable Path report;

  @Option(
      names = "--report",
      order = 98,
      paramLabel = "FILE.html",
      description = "Also write one page with charts.")
  void report(Path file) {
    // No input format ends in .html, so the page cannot overwrite an input.
    if (!file.toString().toLowerCase(Locale.ROOT).matches(".*\\.html?")) {
      throw new ParameterException(spec.commandLine(), "--report needs a name that ends in .html");
    }
    try {
      OutputFiles.checkTargets(List.of(file), List.of());
    } catch (BadInputException unwritable) {
      throw new ParameterException(spec.commandLine(), unwritable.getMessage(), unwritable);
    }
    report = file;
  }

  public CommandLine command() {
    return spec.commandLine();
  }

  public Progress progress() {
    return new ProgressLines(spec.commandLine().getErr(), System::nanoTime);
  }

  public boolean wantsReport() {
    return report != null;
  }

  public void show(Reportable result) throws IOException {
    show(result, List.of());
  }

  public void show(Reportable result, List<Chart> extraCharts) throws IOException {
    show(
        result,
        result::print,
        () -> Stream.concat(result.charts().stream(), extraCharts.stream()).toList(),
        result::answer);
  }

  /**
   * The page opens with the winner of the first chart, or without charts with the first line of the
   * text.
   */
  public void show(Object result, Consumer<PrintWriter> asText, Supplier<List<Chart>> charts)
      throws IOException {
    show(result, asText, charts, Answers::from);
  }

  private void show(
      Object result,
      Consumer<PrintWriter> asText,
      Supplier<List<Chart>> draw,
      Function<List<Chart>, String> conclude)
      throws IOException {
    if (json) {
      JsonReport.print(result, spec.commandLine().getOut());
    } else {
      asText.accept(spec.commandLine().getOut());
    }
    if (report != null) {
      List<Chart> charts = draw.get();
      String answer = conclude.apply(charts);
      StringWriter text = new StringWriter();
      asText.accept(new PrintWriter(text));
      String opening = answer.isEmpty() ? text.toString().lines().findFirst().orElse("") : answer;
      OutputFiles.write(
          report,
          new HtmlReport(spec.qualifiedName(), opening, commandWithSeed(), charts, text.toString())
              ::writeTo);
    }
  }

  private List<String> commandWithSeed() {
    List<String> words = new ArrayList<>(List.of("edgewise"));
    words.addAll(spec.root().commandLine().getParseResult().originalArgs());
    if (!spec.commandLine().getParseResult().hasMatchedOption("--seed")) {
      words.add(
          spec.qualifiedName().split(" ", -1).length,
          "--seed=" + spec.findOption("--seed").<Long>getValue());
    }
    return words;
  }
}
