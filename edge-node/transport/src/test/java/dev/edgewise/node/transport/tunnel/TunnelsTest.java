package dev.edgewise.node.transport.tunnel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.simulation.Timeline;
import dev.edgewise.node.transport.TestRoster;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two members on simulated time, with the test as the relay between them. */
class TunnelsTest {
  private final Timeline time = new Timeline();
  private TestRoster roster;
  private End north;
  private End south;

  /** One member, and what the relay does with the segments that it sends. */
  private final class End implements Segment.Carrier {
    final List<String> received = new ArrayList<>();
    final List<Segment> sent = new ArrayList<>();
    Function<Segment, List<Segment>> relay = List::of;
    boolean full;
    String name;
    Tunnels tunnels;

    End(String name) {
      this.name = name;
      restart(name);
    }

    void restart(String keyOwner) {
      tunnels =
          new Tunnels(
              roster.member(keyOwner),
              new SimulatedLoop(),
              task ->
                  Future.future(
                      done ->
                          time.after(
                              500,
                              () -> {
                                task.run();
                                done.complete();
                              })),
              (from, bytes) -> received.add(from + ": " + new String(bytes, ISO_8859_1)));
    }

    void say(String text) {
      say(text, false);
    }

    void say(String text, boolean heartbeat) {
      tunnels.send(other().name, text.getBytes(ISO_8859_1), heartbeat, this);
      pass(Duration.ofMillis(100));
    }

    @Override
    public boolean send(Segment segment, boolean urgent) {
      if (!full) {
        sent.add(segment);
        relay.apply(segment).forEach(this::forward);
      }
      return !full;
    }

    void forward(Segment segment) {
      Segment copy = with(segment, segment.records().clone());
      time.after(1_000, () -> other().tunnels.receive(name, copy, other()));
    }

    long handshakes() {
      return sent.stream().filter(Segment::first).count();
    }

    End other() {
      return this == north ? south : north;
    }
  }

  @BeforeEach
  void start(@TempDir Path directory) {
    roster = new TestRoster(directory, "hub", "north", "south");
    north = new End("north");
    south = new End("south");
  }

  @Test
  void oneHandshakeCarriesMessagesOfAnySizeBothWaysUnread() {
    String large = "confidential".repeat(100_000);

    north.say("confidential");
    south.say(large);
    north.say("");

    assertThat(south.received).containsExactly("north: confidential", "north: ");
    assertThat(north.received).containsExactly("south: " + large);
    assertThat(north.handshakes() + south.handshakes()).isOne();
    for (End end : List.of(north, south)) {
      assertThat(end.sent)
          .isNotEmpty()
          .noneMatch(each -> new String(each.records(), ISO_8859_1).contains("confidential"));
    }
  }

  @Test
  void endsThatOpenAtOnceLoseNothing() {
    north.tunnels.send("south", new byte[] {'1'}, false, north);
    south.say("1");
    north.say("2");
    south.say("2");

    assertThat(south.received).containsExactly("north: 1", "north: 2");
    assertThat(north.received).containsExactly("south: 1", "south: 2");
  }

  @Test
  void relayCannotReplayAMessageOrAWholeSession() {
    north.say("once");
    List<Segment> session = List.copyOf(north.sent);

    north.forward(session.get(session.size() - 1));
    pass(Duration.ofSeconds(10));
    session.forEach(north::forward);
    pass(Duration.ofSeconds(1));
    south.restart("south");
    session.forEach(north::forward);
    pass(Duration.ofSeconds(1));

    assertThat(south.received).containsExactly("north: once");
  }

  @Test
  void relayCannotAlterAMessage() {
    assertLostAndThenRecovers(
        "text",
        segment -> {
          byte[] altered = segment.records().clone();
          altered[10] ^= 1;
          return List.of(with(segment, altered));
        });
  }

  @Test
  void relayCannotCutAMessageShortBetweenRecords() {
    assertLostAndThenRecovers(
        "x".repeat(40_000),
        segment -> {
          int firstRecord = 5 + ByteBuffer.wrap(segment.records()).getShort(3);
          return List.of(with(segment, Arrays.copyOf(segment.records(), firstRecord)));
        });
  }

  @Test
  void relayCannotSpeakAsEitherEndWithItsOwnCertificate() {
    north.restart("hub");

    north.say("forged");
    pass(Duration.ofSeconds(5));
    south.say("meant for north");

    assertThat(north.handshakes()).isOne();
    assertThat(south.handshakes()).isOne();
    assertThat(south.received).isEmpty();
    assertThat(north.received).isEmpty();
  }

  @Test
  void aGapEndsTheTunnelAndANewOneStarts() {
    north.say("before");
    north.relay = segment -> List.of();
    north.say("dropped");
    north.relay = List::of;
    north.say("after the gap");
    pass(Duration.ofSeconds(1));
    north.say("in a new tunnel");

    assertThat(south.received).containsExactly("north: before", "north: in a new tunnel");
  }

  @Test
  void aSegmentThatTheSenderDroppedCostsNoOther() {
    north.say("before");
    pass(Duration.ofSeconds(1));
    north.full = true;
    north.say("dropped");
    north.full = false;
    north.say("after");

    assertThat(south.received).containsExactly("north: before", "north: after");
  }

  @Test
  void aRestartedPeerResetsTheTunnel() {
    north.say("before");
    pass(Duration.ofSeconds(1));
    south.restart("south");
    north.say("for the old process");
    north.say("after");

    assertThat(south.received).containsExactly("north: before", "north: after");
  }

  @Test
  void aLostHandshakeIsRepeatedButNotForEachMessage() {
    north.relay = segment -> List.of();
    for (int tenths = 0; tenths < 50; tenths++) {
      north.say("unheard");
    }
    north.relay = List::of;
    pass(Duration.ofSeconds(3));
    north.say("heard");

    assertThat(north.handshakes()).isEqualTo(3);
    assertThat(south.received).containsExactly("north: heard");
  }

  @Test
  void noPauseIsLongEnoughToLoseAMessage() {
    for (int seconds = 0; seconds < 100; seconds += 10) {
      pass(Duration.ofSeconds(seconds));
      north.say("hello");
    }

    assertThat(south.received).hasSize(10);
  }

  @Test
  void heartbeatsOvertakeDataThatIsHeldUp() {
    north.say("data 1");
    List<Segment> held = new ArrayList<>();
    north.relay =
        segment -> segment.heartbeats() || !held.add(segment) ? List.of(segment) : List.of();

    north.say("data 2");
    north.say("heartbeat", true);
    held.forEach(north::forward);
    pass(Duration.ofSeconds(1));

    assertThat(south.received)
        .containsExactly("north: data 1", "north: heartbeat", "north: data 2");
  }

  @Test
  void whatWaitsForAHandshakeIsLimited() {
    for (int count = 0; count < 20; count++) {
      north.tunnels.send("south", new byte[1 << 20], false, north);
    }
    pass(Duration.ofSeconds(1));

    assertThat(south.received.size()).isBetween(1, 9);
  }

  private void assertLostAndThenRecovers(String text, Function<Segment, List<Segment>> tampering) {
    north.say("before");
    pass(Duration.ofSeconds(1));
    north.relay = tampering;
    north.say(text);
    north.relay = List::of;
    north.say("after");

    assertThat(south.received).containsExactly("north: before", "north: after");
  }

  private static Segment with(Segment segment, byte[] records) {
    return new Segment(segment.tunnel(), segment.heartbeats(), segment.first(), records);
  }

  private void pass(Duration duration) {
    time.runFor(duration);
  }

  private final class SimulatedLoop implements Loop {
    @Override
    public long nowMicros() {
      return time.now();
    }

    @Override
    public Instant wallTime() {
      return Instant.EPOCH;
    }

    @Override
    public void later(Runnable task) {
      time.after(0, task);
    }

    @Override
    public Alarm after(long delayMicros, Runnable task) {
      time.after(delayMicros, task);
      return () -> {
        throw new UnsupportedOperationException("tunnels cancel no alarm");
      };
    }
  }
}
