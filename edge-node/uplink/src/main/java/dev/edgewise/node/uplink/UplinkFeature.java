package dev.edgewise.node.uplink;

import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.learning.uplink.internal.PermitPool;
import dev.edgewise.learning.uplink.internal.SharedCell;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.bus.BusOperations;
import dev.edgewise.node.server.feature.Feature;
import dev.edgewise.node.server.metrics.NodeMetrics;
import io.micrometer.core.instrument.Tags;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Adds uplink scheduling to a node: its bus addresses, its board and its metrics. */
public final class UplinkFeature implements Feature<UplinkSettings> {
  public UplinkFeature() {}

  @Override
  public Class<UplinkSettings> settingsType() {
    return UplinkSettings.class;
  }

  @Override
  public void install(UplinkSettings settings, Parts parts, Registry registry) {
    UplinkSettings.Uplink config = settings.uplink();
    String self = parts.peers().self().name();
    SlotLoop slots = new SlotLoop();
    registry.sockets().onStop().accept(slots);
    PoolSocket pool =
        new PoolSocket(
            slots,
            parts.loop(),
            registry.sockets(),
            config.ownerFor(self).equals(self)
                ? new PermitPool(Durations.toMicros(config.lease()), slots)
                : null);
    PermitLeases permits = new PermitLeases(config, parts, slots, pool);
    SharedCell cell = new SharedCell(permits.lessee(), pool::send, slots);
    pool.onShare(share -> cell.take(share, parts.loop().nowMicros()));
    PicoController picos = new PicoController(parts.models(), permits, cell, parts.loop(), slots);
    picos.recover();
    if (config.owner() != null) {
      pool.open(config.port());
      permits.shareThrough(registry.boards().open("permits", PermitEntry.class, permits::learn));
    }
    SlotServer server =
        new SlotServer(
            slots,
            registry.sockets(),
            config.port(),
            new SlotConnection.Parts(
                parts.loop(), parts.context(), registry.sockets().tokens(), picos));
    addAddresses(registry.bus(), picos, server, parts.context());
    addMetrics(registry.metrics(), picos, permits);
  }

  private static void addAddresses(
      BusOperations bus, PicoController picos, SlotServer server, Context context) {
    bus.add(
        Addresses.UPLINK_ATTACH,
        Action.SUBMIT,
        UplinkMessages.Attach.class,
        (caller, pico) -> {
          long samples = picos.attach(caller, pico);
          return server
              .open()
              .otherwiseEmpty()
              .map(
                  port ->
                      new UplinkMessages.Attached(
                          pico.pico(), PicoModel.PREFIX + pico.pico(), samples, port));
        });
    bus.add(
        Addresses.UPLINK_REPORT,
        Action.SUBMIT,
        UplinkMessages.SlotReport.class,
        (caller, report) ->
            Future.future(
                grant ->
                    picos.decide(
                        caller,
                        new UplinkMessages.SlotReports(List.of(report), null),
                        grants -> grant.complete(grants.get(0)))));
    bus.add(
        Addresses.UPLINK_REPORTS,
        Action.SUBMIT,
        UplinkMessages.SlotReports.class,
        (caller, reports) -> {
          CompletableFuture<List<UplinkMessages.SlotGrant>> grants = new CompletableFuture<>();
          picos.decide(caller, reports, grants::complete);
          return Future.fromCompletionStage(grants, context).map(UplinkMessages.SlotGrants::new);
        });
  }

  private static void addMetrics(NodeMetrics metrics, PicoController picos, PermitLeases permits) {

    for (Grant.Mode mode : Grant.Mode.values()) {
      metrics.count(
          "edgewise.uplink.grants",
          "Slots decided for this node's picos",
          Tags.of("mode", mode.label()),
          () -> picos.grants(mode));
    }
    metrics.gauge(
        "edgewise.uplink.permits.held", "Permits that this node's picos hold", permits::held);
    metrics.gauge(
        "edgewise.uplink.permits.leased",
        "Permits that this node has out, as owner",
        permits::leasedOut);
  }
}
