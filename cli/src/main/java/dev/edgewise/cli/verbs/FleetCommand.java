package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.NodeApi;
import picocli.CommandLine.Command;

@Command(
    name = "fleet",
    footer = {"%nExample:", "  edgewise fleet --json"},
    description = "List the fleet's members, whether or not they are running.")
public final class FleetCommand extends AdminVerb<Admin.Directory> {
  @Override
  Admin.Directory ask(NodeApi api, Terminal terminal) {
    return api.read("/v1/fleet", Admin.Directory.class);
  }

  @Override
  void print(Admin.Directory fleet, Terminal terminal) {
    Table table = new Table().row("NAME", "SITE", "ROLE", "ADDRESS", "CERTIFICATE-UNTIL");
    fleet
        .nodes()
        .forEach(
            each ->
                table.row(
                    each.name(),
                    each.site(),
                    each.name().equals(fleet.coordinator()) ? "coordinator" : "node",
                    each.address(),
                    each.certificateExpiresAt()));
    table.print(terminal);
  }
}
