package dev.edgewise.cli.verbs;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.client.Failover;
import dev.edgewise.cli.options.Flags;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "drain",
    footer = {"%nExamples:", "  edgewise drain gate-1", "  edgewise drain gate-1 --for-restart"},
    description =
        "Let a node finish its work and hand its jobs to another, so that it can go for good.")
public final class DrainCommand extends JsonVerb {
  private static final long POLL_MILLIS = 250;

  /** The node's answer, and the same in words. */
  private record Report(Record status, boolean done, String text) {}

  @Parameters(paramLabel = "NODE", arity = "0..1", description = "Default: the node at --url.")
  @Nullable String name;

  @Option(
      names = "--for-restart",
      description = "Hand nothing on. The node keeps its jobs, and serves again at its next start.")
  boolean forRestart;

  @Option(names = "--no-wait", description = "Begin the drain, or report on it, and return.")
  boolean noWait;

  @Override
  int run(Terminal terminal) throws InterruptedException {
    NodeApi api = node.api();
    String route = "/v1/nodes/" + Flags.accepted(() -> nodeName(api));
    while (true) {
      Report report = forRestart ? forRestart(api, route) : forGood(api, route);
      if (report.done() || noWait) {
        show(report.status(), terminal, () -> terminal.line(report.text()));
        return ExitCode.OK;
      }
      terminal.note(report.text());
      Thread.sleep(POLL_MILLIS);
    }
  }

  private String nodeName(NodeApi api) {
    if (name != null) {
      Admin.checkName("NODE", name);
      return name;
    }
    if (api.hasSeveralNodes()) {
      throw new IllegalArgumentException("with several addresses, name the NODE to drain");
    }
    return api.read("/v1/node", NodeInfo.class).name();
  }

  private static Report forGood(NodeApi api, String route) {
    Admin.DrainStatus status = api.ask(route + "/drain", Map.of(), Admin.DrainStatus.class);
    return new Report(
        status,
        status.done(),
        status.done()
            ? "%s is drained and can be stopped; %s took %d of its jobs"
                .formatted(status.node(), status.heir(), status.handedOver())
            : "%s is draining: %d of its jobs are unfinished, and %d attempts are in its slots%s"
                .formatted(
                    status.node(),
                    status.unfinishedJobs(),
                    status.attempts(),
                    clause(status.obstacle())));
  }

  private static Report forRestart(NodeApi api, String route) {
    Admin.RestartStatus status;
    try {
      status = api.ask(route + "/drain-for-restart", Map.of(), Admin.RestartStatus.class);
    } catch (EdgewiseException e) {
      throw Failover.isFromOlderNode(e.status(), e.getMessage())
          ? new EdgewiseException(
              409,
              "the node at this address runs an older release, which cannot drain for a restart; SIGTERM stops a node and keeps its jobs")
          : e;
    }
    return new Report(
        status,
        status.done(),
        status.done()
            ? status.node()
                + " can be stopped; it keeps its jobs, and serves again at its next start"
            : "%s is draining for a restart: %d attempts are in its slots%s"
                .formatted(status.node(), status.attempts(), clause(status.obstacle())));
  }

  private static String clause(@Nullable String obstacle) {
    return obstacle == null ? "" : "; " + obstacle;
  }
}
