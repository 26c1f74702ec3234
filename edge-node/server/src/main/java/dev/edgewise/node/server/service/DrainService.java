package dev.edgewise.node.server.service;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.peer.Query;
import dev.edgewise.node.server.access.Caller;
import dev.edgewise.node.server.audit.AuditTrail;
import dev.edgewise.node.support.Calls;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;

/** Passes an operator's order to drain on to the node, and records it. On the loop. */
public final class DrainService {
  private record Drain(long incarnation, AuditAction.Event event) {}

  private final Peers peers;
  private final Calls calls;
  private final AuditTrail audit;

  /** For each node, the latest drain that is in the audit trail. */
  private final Map<String, Drain> drained = new HashMap<>();

  public DrainService(Peers peers, Calls calls, AuditTrail audit) {
    this.peers = peers;
    this.calls = calls;
    this.audit = audit;
  }

  public Future<Admin.DrainStatus> drain(Caller caller, String name) {
    return drain(caller, new Queries.Drain(), AuditAction.NODE_DRAIN.on(name));
  }

  public Future<Admin.RestartStatus> drainForRestart(Caller caller, String name) {
    if (peers.isOlderThan(Queries.DrainForRestart.PROTOCOL, name)) {
      throw new EdgewiseException(
          409,
          name
              + " runs an older release, which cannot drain for a restart; SIGTERM stops it and keeps its jobs");
    }
    return drain(
        caller,
        new Queries.DrainForRestart(),
        AuditAction.NODE_DRAIN.on(name).with("for a restart"));
  }

  /** A client repeats the request to follow the drain, so only the first is recorded. */
  private <T> Future<T> drain(Caller caller, Query<T> query, AuditAction.Event event) {
    String name = event.target();
    if (!peers.homes().contains(name)) {
      throw new EdgewiseException(404, "no node '" + name + "'; 'edgewise nodes' lists them");
    }
    Drain drain = new Drain(peers.profileOf(name).map(NodeProfile::incarnation).orElse(0L), event);
    drained.keySet().retainAll(peers.homes());
    return calls
        .ask(name, query)
        .compose(
            status -> {
              Future<T> begun = Future.succeededFuture(status);
              return drain.equals(drained.put(name, drain))
                  ? begun
                  : audit.recordAfter(begun, caller, same -> event);
            });
  }
}
