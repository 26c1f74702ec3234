package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.Spend;
import dev.edgewise.tables.output.TextTable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "spend",
    footer = {"%nExample:", "  edgewise spend --json"},
    description = "Show what cloud tiers have cost, by tier and tenant.")
public final class SpendCommand extends QueryVerb<Spend> {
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
    List<Spend.Charge> charges = new ArrayList<>(spend.charges());
    charges.add(new Spend.Charge("total", "", "", spend.total()));
    TextTable.of(charges)
        .column("DAY", Spend.Charge::day)
        .column("TIER", Spend.Charge::tier)
        .column("TENANT", Spend.Charge::tenant)
        .column("COST", each -> money(each.cost()))
        .print(terminal.out);
    BigDecimal prepaid =
        spend.machines().stream()
            .map(Spend.Machine::prepaid)
            .reduce(BigDecimal.ZERO, BigDecimal::add);
    if (prepaid.signum() > 0) {
      terminal.note(
          money(prepaid) + " is prepaid for running machines, and what they do not use comes back");
    }
    terminal.section(
        TextTable.of(spend.budgets())
            .column("TENANT", Spend.Budget::tenant)
            .column("DAILY-BUDGET", each -> money(each.daily()))
            .column("LEFT-TODAY", each -> money(each.leftToday())));
    terminal.section(
        TextTable.of(spend.tiers())
            .column("TIER", Spend.Tier::name)
            .column("MACHINES", Spend.Tier::machines)
            .column("CAP", Spend.Tier::cap)
            .column("TROUBLE", Spend.Tier::trouble));
    terminal.section(
        TextTable.of(spend.machines())
            .column("MACHINE", Spend.Machine::name)
            .column("TYPE", Spend.Machine::type)
            .column("TENANT", Spend.Machine::tenant)
            .column("STATE", Spend.Machine::state)
            .column("PAID-UNTIL", Spend.Machine::paidUntil)
            .column("PREPAID", each -> money(each.prepaid())));
  }

  private static String money(BigDecimal amount) {
    return amount.setScale(4, RoundingMode.HALF_UP).toPlainString();
  }
}
