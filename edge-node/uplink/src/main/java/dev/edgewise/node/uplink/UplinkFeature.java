package dev.edgewise.node.uplink;

import dev.edgewise.api.internal.Addresses;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.feature.Feature;
import dev.edgewise.node.server.metrics.NodeMetrics;
import io.micrometer.core.instrument.Tags;
import io.vertx.core.Future;

/** Adds uplink scheduling to a node: its bus addresses, its board and its metrics. */
public final class UplinkFeature implements Feature<UplinkSettings> {
  public UplinkFeature() {}

  @Override
  public Class<UplinkSettings> settingsType() {
    return UplinkSettings.class;
  }

  @Override
  public void install(UplinkSettings settings, Parts parts, Registry registry) {
    PermitLeases permits =
        new PermitLeases(
            parts.peers().self().name(),
            settings.uplink(),
            parts.loop(),
            parts.journal(),
            parts.notes());
    PicoController picos = new PicoController(parts.models(), permits, parts.loop());
    picos.recover();
    permits.start(() -> registry.boards().open("permits", PermitEntry.class, permits::learn));
    registry
        .bus()
        .add(
            Addresses.UPLINK_ATTACH,
            Action.SUBMIT,
            UplinkMessages.Attach.class,
            (caller, pico) -> Future.succeededFuture(picos.attach(caller, pico)));
    registry
        .bus()
        .add(
            Addresses.UPLINK_REPORT,
            Action.SUBMIT,
            UplinkMessages.SlotReport.class,
            (caller, report) -> Future.succeededFuture(picos.decide(caller, report)));

    NodeMetrics metrics = registry.metrics();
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
