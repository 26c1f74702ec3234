package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.tables.output.TextTable;
import picocli.CommandLine.Command;

@Command(
    name = "fleet",
    footer = {"%nExample:", "  edgewise fleet --json"},
    description = "List the fleet's members, whether or not they are running.")
public final class FleetCommand extends QueryVerb<Admin.Directory> {
  @Override
  Admin.Directory ask(NodeApi api, Terminal terminal) {
    return api.read("/v1/fleet", Admin.Directory.class);
  }

  @Override
  void print(Admin.Directory fleet, Terminal terminal) {
    TextTable.of(fleet.nodes())
        .column("NAME", Admin.Listed::name)
        .column("SITE", Admin.Listed::site)
        .column("ROLE", each -> roleOf(each, fleet))
        .column("ADDRESS", Admin.Listed::address)
        .column("CERTIFICATE-UNTIL", Admin.Listed::certificateExpiresAt)
        .print(terminal.out);
  }

  private static String roleOf(Admin.Listed member, Admin.Directory fleet) {
    if (member.name().equals(fleet.coordinator())) {
      return "coordinator";
    }
    return Boolean.TRUE.equals(member.standby()) ? "standby" : "node";
  }
}
