package dev.edgewise.node;

import dev.edgewise.api.internal.Durations;
import dev.edgewise.node.calls.Envelope;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.site.SiteBus;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Sends each envelope toward the node it names, after the emulated delay if there is one. */
final class Couriers {
  private final Loop loop;
  private final SiteBus bus;
  private final long emulatedDelayMicros;
  private final Map<String, NodeProfile> siteMembers = new HashMap<>();

  Couriers(Loop loop, SiteBus bus, Duration emulatedDelay) {
    this.loop = loop;
    this.bus = bus;
    this.emulatedDelayMicros = Durations.toMicros(emulatedDelay);
  }

  void note(NodeProfile member) {
    siteMembers.merge(
        member.name(),
        member,
        (known, seen) -> seen.incarnation() > known.incarnation() ? seen : known);
  }

  void send(Envelope envelope) {
    NodeProfile to = siteMembers.get(envelope.to());
    if (to == null) {
      return;
    }
    if (emulatedDelayMicros == 0) {
      bus.send(to, envelope);
    } else {
      loop.after(emulatedDelayMicros, () -> bus.send(to, envelope));
    }
  }
}
