package dev.edgewise.cli.verbs;

import dev.edgewise.api.Explanation;
import dev.edgewise.api.Explanation.ServerQuote;
import dev.edgewise.api.TimeForecast;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "explain",
    footer = {"%nExample:", "  edgewise explain frame-17"},
    description = "Show why a job went where it did, and what it waits for.")
public final class ExplainCommand extends Verb {
  @Mixin JobSelector selected;

  @Option(names = "--json", description = "Print one JSON document.")
  boolean json;

  @Override
  int run(Terminal terminal) {
    Explanation explanation = node.api().explain(selected.ref());
    if (json) {
      terminal.json(explanation);
      return ExitCode.OK;
    }
    terminal.line(explanation.job().id() + ": " + explanation.status());
    if (!explanation.quotes().isEmpty()) {
      terminal.line("");
      printQuotes(explanation, terminal);
    }
    if (!explanation.forecasts().isEmpty()) {
      terminal.line("");
      printForecasts(explanation, terminal);
    }
    if (!explanation.excluded().isEmpty()) {
      terminal.line("");
      Table excluded = new Table().row("NO QUOTE FROM", "BECAUSE");
      explanation.excluded().forEach(each -> excluded.row(each.node(), each.reason()));
      excluded.print(terminal);
    }
    return ExitCode.OK;
  }

  private static void printForecasts(Explanation explanation, Terminal terminal) {
    Table table = new Table().row("FORECAST FOR", "OF", "MEAN", "ERROR", "AGE", "SAMPLES");
    for (Explanation.Forecasts each : explanation.forecasts()) {
      addForecast(table, each.node(), "run", each.run());
      addForecast(table, each.node(), "round-trip", each.roundTrip());
      addForecast(table, each.node(), "inputs", each.inputs());
    }
    table.print(terminal);
  }

  private static void addForecast(
      Table table, String node, String what, @Nullable TimeForecast forecast) {
    if (forecast != null) {
      table.row(node, what, forecast.mean(), forecast.error(), forecast.age(), forecast.samples());
    }
  }

  private static void printQuotes(Explanation explanation, Terminal terminal) {
    Table table =
        new Table()
            .row(
                "SERVER",
                "UPLOAD",
                "WAIT",
                "RUN",
                "DOWNLOAD",
                "DELAY TO OTHERS",
                "MONEY",
                "COST",
                "AGE",
                "");
    for (ServerQuote quote : explanation.quotes()) {
      table.row(
          quote.node() + "/" + quote.slot(),
          quote.upload(),
          quote.waiting(),
          quote.run(),
          quote.download(),
          quote.delayToOthers(),
          quote.money(),
          quote.cost(),
          quote.age(),
          quote.chosen() ? "chosen by " + explanation.policy() : "");
    }
    table.print(terminal);
    if (explanation.quotesOmitted() > 0) {
      terminal.line("(dearer quotes not kept: " + explanation.quotesOmitted() + ")");
    }
    terminal.line(
        "Cost = weight %d x (upload + wait + run + download) + delay to others + money."
            .formatted(explanation.job().spec().weight()));
  }
}
