package dev.edgewise.cli.verbs;

import static dev.edgewise.cli.verbs.JobText.time;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.Explanation;
import dev.edgewise.api.TimeForecast;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.tables.output.TextTable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "explain",
    footer = {
      "%nThe quotes are those of the job's latest dispatch, with a column for each term. UPLOAD includes the time for inputs and for a cold start, and AGE is the age of the node's queue summary.",
      "%nExample:",
      "  edgewise explain frame-17"
    },
    description = "Show why a job went where it did, and what it waits for.")
public final class ExplainCommand extends QueryVerb<Explanation> {
  private record Forecast(String node, String of, TimeForecast time) {}

  @Mixin JobSelector selected;

  @Override
  Explanation ask(NodeApi api, Terminal terminal) {
    return api.explain(selected.ref());
  }

  @Override
  void print(Explanation explanation, Terminal terminal) {
    terminal.line(explanation.job().id() + ": " + explanation.status());
    if (!explanation.quotes().isEmpty()) {
      printQuotes(explanation, terminal);
    }
    terminal.section(
        TextTable.of(
                explanation.forecasts().stream()
                    .flatMap(all -> parts(all, explanation.job().spec().function() != null))
                    .toList())
            .column("FORECAST FOR", Forecast::node)
            .column("OF", Forecast::of)
            .column("MEAN", each -> time(each.time().mean()))
            .column("ERROR", each -> time(each.time().error()))
            .column("AGE", each -> time(each.time().age()))
            .column("SAMPLES", each -> each.time().samples()));
    terminal.section(
        TextTable.of(explanation.excluded())
            .column("NO QUOTE FROM", Explanation.Excluded::node)
            .column("BECAUSE", Explanation.Excluded::reason));
  }

  private static Stream<Forecast> parts(Explanation.Forecasts all, boolean isCall) {
    return Stream.of(
            Stream.of(new Forecast(all.node(), "run", all.run())),
            Stream.ofNullable(all.roundTrip())
                .map(time -> new Forecast(all.node(), "round-trip", time)),
            Stream.ofNullable(all.inputs())
                .map(
                    time ->
                        new Forecast(
                            all.node(), isCall ? "cold start and inputs" : "inputs", time)))
        .flatMap(part -> part);
  }

  private static void printQuotes(Explanation explanation, Terminal terminal) {
    boolean bySlot =
        Stream.of(Policy.values())
            .filter(Policy::sharesSlots)
            .noneMatch(policy -> policy.label().equals(explanation.policy()));
    terminal.section(
        TextTable.of(explanation.quotes())
            .column("SERVER", quote -> bySlot ? quote.node() + "/" + quote.slot() : quote.node())
            .column("UPLOAD", quote -> time(quote.upload()))
            .column("WAIT", quote -> time(quote.waiting()))
            .column("RUN", quote -> time(quote.run()))
            .column("DOWNLOAD", quote -> time(quote.download()))
            .column("DELAY TO OTHERS", quote -> time(quote.delayToOthers()))
            .column("MONEY", quote -> time(quote.money()))
            .column("COST", quote -> time(quote.cost()))
            .column("AGE", quote -> time(quote.age()))
            .column("", quote -> quote.chosen() ? "chosen by " + explanation.policy() : ""));
    if (explanation.quotesOmitted() > 0) {
      terminal.line("(dearer quotes not kept: " + explanation.quotesOmitted() + ")");
    }
    terminal.line(
        "Cost = weight %d x (upload + wait + run + download) + delay to others + money."
            .formatted(explanation.job().spec().weight()));
    if (!bySlot && explanation.job().spec().estimate() == null) {
      terminal.line(
          "Until a kind's run times are steady, RUN comes from the learned sizes of similar jobs, and"
              + " not from the forecast below.");
    }
  }
}
