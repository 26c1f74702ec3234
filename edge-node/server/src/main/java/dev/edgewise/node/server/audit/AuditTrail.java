package dev.edgewise.node.server.audit;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.api.internal.AuditEntry;
import dev.edgewise.node.core.port.Belongings;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.audit.AuditQueries;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.server.access.Caller;
import dev.edgewise.node.store.AuditFile;
import dev.edgewise.node.support.Calls;
import dev.edgewise.node.support.Futures;
import io.vertx.core.Future;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** This node's audit trail. On the loop. */
public final class AuditTrail implements Belongings {
  private static final int PORTION = 500;

  private final NodeProfile self;
  private final Loop loop;
  private final AuditFile file;
  private final Calls calls;
  private long count;
  private boolean leaving;

  public AuditTrail(NodeProfile self, Loop loop, AuditFile file, Calls calls) {
    this.self = self;
    this.loop = loop;
    this.file = file;
    this.calls = calls;
    calls.serve(
        AuditQueries.Read.class,
        query ->
            Futures.<List<AuditEntry>>of(found -> file.read(query, found))
                .map(AuditQueries.Entries::new));
    calls.serve(AuditQueries.Inherit.class, this::inherit);
  }

  /** Records something that was done, and does not wait for the disk. */
  public void record(Caller caller, AuditAction.Event event) {
    // The count is padded, so that the entries of one millisecond sort in their order.
    String id =
        self.name()
            + "-"
            + Long.toHexString(self.incarnation())
            + "-"
            + HexFormat.of().toHexDigits(++count).substring(6);
    file.add(
        new AuditEntry(
            id,
            loop.wallTime().truncatedTo(ChronoUnit.MILLIS),
            self.name(),
            caller.actor(),
            event.action().label(),
            event.tenant(),
            event.target(),
            event.detail()));
  }

  /**
   * Records the work if it succeeds, and gives its result once the entry is durable. The work
   * cannot be undone, so its result is given also if the disk fails.
   */
  public <T> Future<T> recordAfter(
      Future<T> work, Caller caller, Function<T, AuditAction.Event> event) {
    return work.compose(
        result -> {
          record(caller, event.apply(result));
          return Futures.<Boolean>of(file::flush).otherwise(false).map(result);
        });
  }

  /** With no heir that could take it, the trail stays on this node's disk. */
  @Override
  public void handTo(@Nullable String heir, Reply<Boolean> durable) {
    leaving = true;
    if (heir == null) {
      durable.ok(true);
    } else {
      send(heir, 0, durable);
    }
  }

  private void send(String heir, long after, Reply<Boolean> durable) {
    file.after(
        after,
        PORTION,
        durable.after(
            portion -> {
              if (portion.entries().isEmpty()) {
                durable.ok(true);
              } else {
                Futures.forward(
                    calls.ask(heir, new AuditQueries.Inherit(portion.entries())),
                    durable.after(taken -> send(heir, portion.last(), durable)));
              }
            }));
  }

  private Future<Boolean> inherit(AuditQueries.Inherit offer) {
    if (leaving) {
      throw new EdgewiseException(
          503, self.name() + " is draining too; another node must be up to take the audit trail");
    }
    return Futures.of(durable -> file.inherit(offer.entries(), durable));
  }
}
