package dev.edgewise.cli.server;

import dev.edgewise.node.server.Node;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "node",
    footer = {
      "%nExamples:",
      "  edgewise node",
      "  edgewise node --name b --http-port 7701 --join 127.0.0.1:5701"
    },
    description =
        "Run a node in the foreground. With no options it is a complete system on loopback.",
    sortOptions = false)
public final class NodeCommand extends ServerCommand {
  @Option(
      names = "--invitation",
      paramLabel = "TEXT",
      description = "Join a fleet; needed at the first start only. Default: EDGEWISE_INVITATION.")
  void invitation(String value) {
    settings.flags.put("invitation", value);
  }

  @Option(
      names = "--outbound-only",
      description = "Dial other sites and accept no links, as behind NAT.")
  void outboundOnly(boolean value) {
    settings.flags.put("outboundOnly", value);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    settings.inheritInvitation();
    return serve(Node::start);
  }
}
