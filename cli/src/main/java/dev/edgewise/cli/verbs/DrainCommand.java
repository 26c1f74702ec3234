package dev.edgewise.cli.verbs;

import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.NodeApi;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "drain",
    footer = {"%nExample:", "  edgewise drain gate-1"},
    description =
        "Let a node finish its work and hand its jobs to another, so that it can go for good.")
public final class DrainCommand extends QueryVerb<Admin.DrainStatus> {
  private static final long POLL_MILLIS = 250;

  @Parameters(paramLabel = "NODE", arity = "0..1", description = "Default: the node at --url.")
  @Nullable String name;

  @Option(names = "--no-wait", description = "Begin the drain, or report on it, and return.")
  boolean noWait;

  @Override
  Admin.DrainStatus ask(NodeApi api, Terminal terminal) throws InterruptedException {
    Admin.checkName("NODE", name);
    String route =
        "/v1/nodes/"
            + (name != null ? name : api.read("/v1/node", NodeInfo.class).name())
            + "/drain";
    while (true) {
      Admin.DrainStatus status = api.post(route, Map.of(), Admin.DrainStatus.class);
      if (status.done() || noWait) {
        return status;
      }
      terminal.note(progress(status));
      Thread.sleep(POLL_MILLIS);
    }
  }

  @Override
  void print(Admin.DrainStatus status, Terminal terminal) {
    terminal.line(
        status.done()
            ? "%s is drained and can be stopped; %s took %d of its jobs"
                .formatted(status.node(), status.heir(), status.handedOver())
            : progress(status));
  }

  private static String progress(Admin.DrainStatus status) {
    return "%s is draining: %d of its jobs are unfinished, and %d attempts are in its slots%s"
        .formatted(
            status.node(),
            status.unfinishedJobs(),
            status.attempts(),
            status.obstacle() == null ? "" : "; " + status.obstacle());
  }
}
