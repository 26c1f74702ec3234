package dev.edgewise.node.server.audit;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Page;
import dev.edgewise.api.internal.AuditEntry;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.model.audit.AuditQueries;
import dev.edgewise.node.support.Answers;
import dev.edgewise.node.support.Calls;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Merges the audit trails of all nodes in reach. */
public final class AuditList {
  private static final int MAX_ENTRIES_ASKED = 50_000;

  /** What a page should hold. A null stands for no condition. */
  public record Selection(
      @Nullable String tenant,
      @Nullable List<String> actions,
      @Nullable Instant since,
      int limit,
      @Nullable String cursor) {}

  private final Peers peers;
  private final Calls calls;

  public AuditList(Peers peers, Calls calls) {
    this.peers = peers;
    this.calls = calls;
  }

  /** Returns the newest entries first. In a large fleet, a page may be shorter than its limit. */
  public Future<Page<AuditEntry>> page(Selection wanted) {
    List<String> nodes = peers.homes().stream().filter(this::hasTrail).toList();
    int limit = Math.min(wanted.limit(), MAX_ENTRIES_ASKED / nodes.size());
    AuditQueries.Read read =
        new AuditQueries.Read(
            wanted.tenant(),
            requireNonNullElse(wanted.actions(), List.of()),
            wanted.since() == null ? Long.MIN_VALUE : wanted.since().toEpochMilli(),
            wanted.cursor() == null ? AuditQueries.Position.END : position(wanted.cursor()),
            limit + 1); // One more shows whether there is a next page.
    return calls.askEach(nodes, node -> read).map(answers -> merge(answers, limit));
  }

  private boolean hasTrail(String node) {
    return peers
        .profileOf(node)
        .map(profile -> profile.protocol().version() >= AuditQueries.PROTOCOL)
        .orElse(true);
  }

  private Page<AuditEntry> merge(Answers<AuditQueries.Entries> answers, int limit) {
    List<AuditEntry> all =
        answers
            .results()
            .flatMap(entries -> entries.items().stream())
            .sorted(AuditEntry.NEWEST_FIRST)
            .distinct() // A drained node and its heir both have its entries.
            .limit(limit + 1L)
            .toList();
    Set<String> answered = answers.resultsByNode().keySet();
    List<String> unreachable =
        peers.homes().stream().filter(node -> !answered.contains(node)).toList();
    if (all.size() <= limit) {
      return new Page<>(all, null, unreachable);
    }
    AuditEntry last = all.get(limit - 1);
    return new Page<>(
        all.subList(0, limit), last.at().toEpochMilli() + ":" + last.id(), unreachable);
  }

  private static AuditQueries.Position position(String cursor) {
    if (!cursor.matches("-?\\d{1,18}:.+")) {
      throw new EdgewiseException(400, "cursor must be the 'next' of an earlier page");
    }
    int colon = cursor.indexOf(':');
    return new AuditQueries.Position(
        Long.parseLong(cursor.substring(0, colon)), cursor.substring(colon + 1));
  }
}
