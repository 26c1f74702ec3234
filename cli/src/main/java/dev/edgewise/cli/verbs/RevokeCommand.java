package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.NodeApi;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "revoke",
    footer = {"%nExample:", "  edgewise revoke gate-1"},
    description = "Put a node out of the fleet. Drain it first, if it still holds jobs.")
public final class RevokeCommand extends QueryVerb<Admin.Directory> {
  @Parameters(paramLabel = "NODE", description = "The node's name.")
  String name = "";

  @Override
  Admin.Directory ask(NodeApi api, Terminal terminal) {
    Admin.checkName("NODE", name);
    return api.delete("/v1/fleet/nodes/" + name, Admin.Directory.class);
  }

  @Override
  void print(Admin.Directory fleet, Terminal terminal) {
    terminal.line(name + " is revoked; a site that is cut off learns this when it is back");
  }
}
