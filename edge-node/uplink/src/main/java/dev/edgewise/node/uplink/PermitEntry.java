package dev.edgewise.node.uplink;

import dev.edgewise.learning.uplink.Bid;
import dev.edgewise.learning.uplink.Lease;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node's entry on the board of permits: its bid to an owner or, if it is the owner, its leases.
 */
public record PermitEntry(
    String node, String owner, @Nullable Bid bid, List<Lease> leases, @Nullable Pool pool) {
  /**
   * Where an owner takes the stakes of each slot. One of an older release has none.
   *
   * @param host an address, never a name
   * @param life differs after a restart
   */
  public record Pool(String host, int port, String life) {}
}
