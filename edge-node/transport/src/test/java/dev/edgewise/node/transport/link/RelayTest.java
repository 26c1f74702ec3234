package dev.edgewise.node.transport.link;

import static dev.edgewise.node.transport.TestRoster.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.node.support.EventLoop;
import dev.edgewise.node.transport.TestRoster;
import dev.edgewise.node.transport.fleet.FleetMember;
import dev.edgewise.node.transport.fleet.Roster;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.NetServerOptions;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Real links on loopback: north and south can only dial the hub. */
@Timeout(180)
class RelayTest {
  private final List<Vertx> running = new CopyOnWriteArrayList<>();
  private TestRoster roster;

  /** A member's links, on a Vert.x of its own. */
  private final class Member {
    final Vertx vertx = newVertx();
    final EventLoop loop = new EventLoop(vertx.getOrCreateContext());
    final List<String> heard = new CopyOnWriteArrayList<>();
    final FleetMember self;
    final Links links;

    Member(String name) {
      self = roster.member(name);
      links = loop.call(() -> Future.succeededFuture(new Links(self, loop, loop.context(), null)));
      loop.run(
          () ->
              links.start(
                  new Roster.Contact(null, null, List.of()),
                  (from, bytes) -> heard.add(from + ": " + new String(bytes, ISO_8859_1)),
                  node -> false));
    }

    int listen(int port) {
      return loop.call(() -> links.listen("127.0.0.1", port));
    }

    void sayUntilHeard(Member to, String text, boolean heartbeat) {
      eventually(
          () -> {
            loop.run(() -> links.send(to.self.name(), text.getBytes(ISO_8859_1), heartbeat));
            assertThat(to.heard).contains(self.name() + ": " + text);
          });
    }

    List<String> outdated() {
      return loop.call(() -> Future.succeededFuture(links.outdatedNodes().toList()));
    }
  }

  @BeforeEach
  void start(@TempDir Path directory) {
    roster = new TestRoster(directory, "hub", "north", "south");
  }

  @AfterEach
  void stop() {
    running.forEach(vertx -> vertx.close().await());
  }

  @Test
  void tunnelsRecoverAfterTheRelayRestarts() {
    Member hub = new Member("hub");
    int port = hub.listen(0);
    roster.list("hub", "127.0.0.1:" + port);
    Member north = new Member("north");
    Member south = new Member("south");
    north.sayUntilHeard(south, "data before", false);
    north.sayUntilHeard(south, "heartbeat before", true);

    hub.loop.run(hub.links::stop);
    hub.vertx.close().await();
    new Member("hub").listen(port);

    north.sayUntilHeard(south, "data after", false);
    south.sayUntilHeard(north, "heartbeat after", true);
    assertThat(hub.heard).isEmpty();
  }

  @Test
  void relaySeesWhatIsSentToItButNotWhatItForwards() {
    List<String> seen = new CopyOnWriteArrayList<>();
    roster.list("hub", "127.0.0.1:" + startRecordingRelay(seen));
    Member north = new Member("north");
    Member south = new Member("south");

    north.sayUntilHeard(south, "for south alone", false);
    north.loop.run(() -> north.links.send("hub", "for the hub".getBytes(ISO_8859_1), false));

    eventually(() -> assertThat(seen).anyMatch(frame -> frame.contains("for the hub")));
    assertThat(seen)
        .anyMatch(frame -> frame.contains("Relayed"))
        .noneMatch(frame -> frame.contains("for south alone"));
  }

  @Test
  void aMemberThatLeavesTheRosterLosesItsLink() {
    Member hub = new Member("hub");
    roster.list("hub", "127.0.0.1:" + hub.listen(0));
    new Member("north").sayUntilHeard(hub, "hello", false);

    roster.remove("north");
    hub.loop.run(() -> hub.self.offer(roster.signed(), hub.loop.context()));

    assertThat(hub.loop.call(() -> Future.succeededFuture(hub.links.reaches("north")))).isFalse();
  }

  @Test
  void aLinkOfTheFirstReleaseIsKeptAliveAndReportedButIsNoRoute() {
    Member hub = new Member("hub");
    int port = hub.listen(0);
    roster.list("hub", "127.0.0.1:" + port);
    Member north = new Member("north");
    List<String> told = new CopyOnWriteArrayList<>();

    var client =
        hub.vertx.createNetClient(
            roster
                .member("south")
                .mutualTls()
                .applyTo(new NetClientOptions(), Frames.PROTOCOL)
                .setUseAlpn(false)
                .setHostnameVerificationAlgorithm(""));
    hub.loop.call(
        () ->
            client
                .connect(port, "127.0.0.1")
                .onSuccess(
                    socket ->
                        socket.handler(
                            bytes -> {
                              told.add(bytes.toString(ISO_8859_1));
                              socket.write(bytes);
                            })));

    eventually(() -> assertThat(north.outdated()).containsExactly("south"));
    eventually(
        () -> assertThat(told).filteredOn(text -> text.contains("Pulse")).hasSizeGreaterThan(1));
    assertThat(hub.outdated()).containsExactly("south");
    assertThat(hub.loop.call(() -> Future.succeededFuture(hub.links.reaches("south")))).isFalse();
    client.close().await();
    eventually(() -> assertThat(north.outdated()).isEmpty());
  }

  /** Stands in for the hub, and notes each message as it is after the link's own TLS. */
  private int startRecordingRelay(List<String> seen) {
    Vertx vertx = newVertx();
    EventLoop loop = new EventLoop(vertx.getOrCreateContext());
    NetServerOptions tls =
        roster.member("hub").mutualTls().applyTo(new NetServerOptions(), Frames.PROTOCOL);
    LinkMessage heartbeat =
        new LinkMessage.Heartbeat(
            Long.MAX_VALUE,
            new LinkMessage.Neighbours(Set.of("north", "south"), Set.of()),
            null,
            null);
    Map<String, Link> links = new HashMap<>();
    return loop.call(
            () ->
                vertx
                    .createNetServer(tls.setClientAuth(ClientAuth.REQUIRED))
                    .connectHandler(
                        socket -> {
                          Link link = new Link(socket, loop);
                          links.put(link.peer, link);
                          link.start(
                              message -> {
                                seen.add(Frames.encode(message).toString(ISO_8859_1));
                                link.send(heartbeat);
                                if (message instanceof LinkMessage.Relayed relayed
                                    && links.containsKey(relayed.to())) {
                                  links.get(relayed.to()).send(relayed);
                                }
                              },
                              () -> {});
                        })
                    .listen(0, "127.0.0.1"))
        .actualPort();
  }

  private Vertx newVertx() {
    Vertx vertx = Vertx.vertx();
    running.add(vertx);
    return vertx;
  }
}
