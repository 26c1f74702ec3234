package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.format.Durations;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "invite",
    footer = {"%nExample:", "  edgewise invite --site north --valid-for 1d"},
    description = "Print an invitation with which one node can join the fleet.")
public final class InviteCommand extends QueryVerb<Admin.NewInvitation> {
  @Option(
      names = "--site",
      paramLabel = "NAME",
      description = "The new node's site. Default: it names its own.")
  @Nullable String site;

  @Option(names = "--valid-for", paramLabel = "DURATION", description = "Default: 1h.")
  @Nullable String validFor;

  @Option(
      names = "--standby",
      description = "Invite a standby for the coordinator, which gets the fleet's key.")
  boolean standby;

  @Override
  Admin.NewInvitation ask(NodeApi api, Terminal terminal) {
    return api.post(
        "/v1/fleet/invitations",
        new Admin.InvitationRequest(
            site, validFor == null ? null : Durations.parse(validFor), standby ? true : null),
        Admin.NewInvitation.class);
  }

  @Override
  void print(Admin.NewInvitation made, Terminal terminal) {
    terminal.line(made.invitation());
    terminal.note(
        "good for one node until "
            + made.expiresAt().truncatedTo(ChronoUnit.SECONDS)
            + ": edgewise "
            + (standby ? "coordinator" : "node")
            + " --name NAME --invitation TEXT");
  }
}
