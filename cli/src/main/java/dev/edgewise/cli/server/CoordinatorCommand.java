package dev.edgewise.cli.server;

import dev.edgewise.coordinator.Coordinator;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "coordinator",
    footer = {"%nExample:", "  edgewise coordinator --name hub --site cloud --config hub.yaml"},
    description =
        "Run the node that speaks for a fleet. Its first start creates the fleet, or with an invitation joins one as a standby.",
    sortOptions = false)
public final class CoordinatorCommand extends ServerCommand {
  @Option(
      names = "--invitation",
      paramLabel = "TEXT",
      description =
          "Join a fleet as a standby, with an invitation from 'invite --standby'. Default: EDGEWISE_INVITATION.")
  void invitation(String value) {
    settings.flags.put("invitation", value);
  }

  @Option(
      names = "--cells",
      paramLabel = "FILE",
      description = "The cells that tenants own, in HiveD's YAML.")
  void cells(String value) {
    settings.flags.put("cells", value);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    settings.inheritInvitation();
    return serve(Coordinator::start);
  }
}
