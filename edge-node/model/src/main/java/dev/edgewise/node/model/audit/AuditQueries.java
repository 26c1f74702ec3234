package dev.edgewise.node.model.audit;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.api.internal.AuditEntry;
import dev.edgewise.node.model.peer.Query;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The questions about audit trails. */
public interface AuditQueries {
  /** The first protocol that has them. */
  int PROTOCOL = 3;

  record Entries(List<AuditEntry> items) {}

  /** An entry's place in the order of time. */
  record Position(long atMillis, String id) {
    public static final Position END = new Position(Long.MAX_VALUE, "");
  }

  /**
   * Asks for the newest entries that match.
   *
   * @param tenant null for all entries
   * @param actions their labels; empty for all
   */
  @JsonTypeName("ReadAudit")
  record Read(
      @Nullable String tenant, List<String> actions, long sinceMillis, Position before, int limit)
      implements Query<Entries> {}

  /** From a draining node to its heir. */
  @JsonTypeName("InheritAudit")
  record Inherit(List<AuditEntry> entries) implements Query<Boolean> {}
}
