package dev.edgewise.node.transport;

import static dev.edgewise.node.transport.TestRoster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.peer.Envelope;
import dev.edgewise.node.support.EventLoop;
import dev.edgewise.node.transport.fleet.FleetMember;
import dev.edgewise.node.transport.site.SiteBus;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Members of one site, with no links and no coordinator, on a bus that lets all of them in. */
class PeerTransportTest {
  private final Vertx vertx = Vertx.vertx();
  private final EventLoop loop = new EventLoop(vertx.getOrCreateContext());
  private final List<String> heard = new CopyOnWriteArrayList<>();

  @TempDir Path directory;

  @AfterEach
  void stop() {
    vertx.close().await();
  }

  @Test
  void aRevokedNodeIsNotHeardUnderAnyName() {
    TestRoster roster = new TestRoster(directory, "listener", "loyal", "stolen");
    FleetMember listener = roster.member("listener");
    join(listener, "listener")
        .start((from, envelope) -> heard.add(from + ": " + ((Envelope.Refusal) envelope).detail()));
    PeerTransport loyal = join(roster.member("loyal"), "loyal");
    PeerTransport stolen = join(roster.member("stolen"), "stolen");
    PeerTransport disguised = join(roster.member("stolen"), "loyal");
    sayUntilHeard(stolen, "stolen", "before");

    roster.remove("stolen");
    loop.run(() -> listener.offer(roster.signed(), loop.context()));
    loop.run(
        () -> {
          stolen.send("listener", envelope("in its old tunnel"));
          disguised.send("listener", envelope("in a new tunnel"));
          new SiteBus(vertx.eventBus(), new SiteBus.Address("loyal", "0"))
              .send(new SiteBus.Address("listener", "0"), Codec.encode(envelope("in no tunnel")));
        });
    sayUntilHeard(loyal, "loyal", "after");

    assertThat(heard).containsOnly("stolen: before", "loyal: after");
  }

  private void sayUntilHeard(PeerTransport sender, String name, String text) {
    eventually(
        () -> {
          loop.run(() -> sender.send("listener", envelope(text)));
          assertThat(heard).contains(name + ": " + text);
        });
  }

  private PeerTransport join(FleetMember member, String claimedName) {
    SiteBus bus =
        new SiteBus(
            vertx.eventBus(),
            new SiteBus.Address(claimedName, claimedName.equals(member.name()) ? "0" : "1"));
    PeerTransport transport = new PeerTransport(Duration.ZERO, loop, member, bus, null);
    transport.seenOnBoard(
        Wire.mapper()
            .convertValue(Map.of("profile", Map.of("name", "listener")), BoardEntry.class));
    loop.call(transport::listen);
    return transport;
  }

  private static Envelope envelope(String text) {
    return new Envelope.Refusal(1, 400, text);
  }
}
