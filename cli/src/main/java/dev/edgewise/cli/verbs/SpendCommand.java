package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.Spend;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.BiConsumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "spend",
    footer = {"%nExample:", "  edgewise spend --json"},
    description = "Show what cloud tiers have cost, by tier and tenant.")
public final class SpendCommand extends AdminVerb<Spend> {
  @Option(
      names = "--days",
      paramLabel = "N",
      description = "How many days, in UTC, up to today. Default: ${DEFAULT-VALUE}.")
  int days = 1;

  @Override
  Spend ask(NodeApi api, Terminal terminal) {
    return api.read("/v1/spend?days=" + days, Spend.class);
  }

  @Override
  void print(Spend spend, Terminal terminal) {
    Table charges = new Table().row("DAY", "TIER", "TENANT", "COST");
    spend
        .charges()
        .forEach(each -> charges.row(each.day(), each.tier(), each.tenant(), money(each.cost())));
    charges
        .row(
            "total",
            "",
            "",
            money(
                spend.charges().stream()
                    .map(Spend.Charge::cost)
                    .reduce(BigDecimal.ZERO, BigDecimal::add)))
        .print(terminal);
    section(
        spend.budgets(),
        new Table().row("TENANT", "DAILY-BUDGET", "LEFT-TODAY"),
        (table, each) -> table.row(each.tenant(), money(each.daily()), money(each.leftToday())),
        terminal);
    section(
        spend.tiers(),
        new Table().row("TIER", "MACHINES", "CAP", "TROUBLE"),
        (table, each) -> table.row(each.name(), each.machines(), each.cap(), each.trouble()),
        terminal);
    section(
        spend.machines(),
        new Table().row("MACHINE", "TYPE", "TENANT", "STATE", "PAID-UNTIL"),
        (table, each) ->
            table.row(each.name(), each.type(), each.tenant(), each.state(), each.paidUntil()),
        terminal);
  }

  private static <T> void section(
      List<T> rows, Table table, BiConsumer<Table, T> addRow, Terminal terminal) {
    if (!rows.isEmpty()) {
      rows.forEach(row -> addRow.accept(table, row));
      terminal.line("");
      table.print(terminal);
    }
  }

  private static String money(BigDecimal amount) {
    return amount.setScale(4, RoundingMode.HALF_UP).toPlainString();
  }
}
