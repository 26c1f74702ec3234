package dev.edgewise.cli.verbs;

import dev.edgewise.api.Page;
import dev.edgewise.api.internal.AuditEntry;
import dev.edgewise.api.internal.client.Target;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.tables.output.TextTable;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "audit",
    footer = {
      "%nThe groups are job, secret, function, schedule, token, node, policy, model and consolidation.",
      "%nExample:",
      "  edgewise audit --action token --since 7d"
    },
    description = "List who did what in the fleet, newest first.")
public final class AuditCommand extends JsonVerb {
  @Option(
      names = "--tenant",
      paramLabel = "NAME",
      description = "For an admin: only what concerns this tenant.")
  @Nullable String tenant;

  @Option(
      names = "--action",
      paramLabel = "ACTION",
      description = "Only one action, such as job.cancel, or one group, such as secret.")
  @Nullable String action;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "How far back: 2h, 2026-01-31 or 2026-01-31T12:00:00Z.")
  @Nullable String since;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The most entries to list. Default: 100.")
  int limit = 100;

  @Override
  int run(Terminal terminal) {
    Flags.atLeast("--limit", limit, 1);
    Target list =
        new Target("/v1/audit").with("tenant", tenant).with("action", action).with("since", since);
    Page<AuditEntry> trail = node.api().collect(list, limit, AuditEntry.class);
    show(trail, terminal, () -> print(trail.items(), terminal));
    if (trail.next() != null) {
      terminal.note("these are the newest " + limit + "; raise --limit for more");
    }
    if (!trail.unreachable().isEmpty()) {
      terminal.note("entries may be missing: none from " + String.join(", ", trail.unreachable()));
    }
    return ExitCode.OK;
  }

  private static void print(List<AuditEntry> entries, Terminal terminal) {
    TextTable.of(entries)
        .column("TIME", entry -> entry.at().truncatedTo(ChronoUnit.SECONDS))
        .column("ACTION", AuditEntry::action)
        .column("TARGET", AuditEntry::target)
        .column("TENANT", AuditEntry::tenant)
        .column("TOKEN", entry -> entry.by().token())
        .column("ROLE", entry -> entry.by().role().label())
        .column("NODE", AuditEntry::node)
        .column("VIA", entry -> way(entry.by()))
        .column("NOTE", entry -> entry.by().note())
        .column("DETAIL", AuditEntry::detail)
        .print(terminal.out);
  }

  private static String way(AuditEntry.Actor by) {
    return by.address() == null ? by.via() : by.via() + " " + by.address();
  }
}
