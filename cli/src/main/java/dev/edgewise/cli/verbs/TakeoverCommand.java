package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.NodeApi;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "takeover",
    footer = {"%nExample:", "  edgewise takeover gate-1"},
    description = {
      "Have a dead node's standby take over its jobs, where no majority can order that.",
      "Be sure that it is dead: a node that is only cut off goes on with the same jobs."
    })
public final class TakeoverCommand extends QueryVerb<Admin.TakeoverReport> {
  @Parameters(paramLabel = "NODE", description = "The dead node's name.")
  String name = "";

  @Override
  Admin.TakeoverReport ask(NodeApi api, Terminal terminal) {
    Admin.checkName("NODE", name);
    return api.post("/v1/nodes/" + name + "/takeover", Map.of(), Admin.TakeoverReport.class);
  }

  @Override
  void print(Admin.TakeoverReport report, Terminal terminal) {
    terminal.line(
        report.successor() == null
            ? "no node in reach holds a copy of %s's jobs".formatted(report.node())
            : "%s has taken over %s's jobs".formatted(report.successor(), report.node()));
    report.resumed().forEach(home -> terminal.line(home + " goes on without its standby"));
    report.risks().forEach(risk -> terminal.line("Risk: " + risk));
  }
}
