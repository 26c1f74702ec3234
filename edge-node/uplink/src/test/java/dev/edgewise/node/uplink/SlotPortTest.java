package dev.edgewise.node.uplink;

import static dev.edgewise.node.server.TestNode.eventually;
import static dev.edgewise.node.uplink.Stations.ask;
import static dev.edgewise.node.uplink.Stations.assertRefused;
import static dev.edgewise.node.uplink.Stations.attach;
import static dev.edgewise.node.uplink.Stations.report;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.learning.uplink.Report;
import dev.edgewise.node.server.TestNode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vertx.core.json.JsonObject;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SlotPortTest {
  private static final int AMPLE_MICROS = 60_000_000;

  @TempDir Path directory;
  private long slot;

  private static final class Client implements AutoCloseable {
    private final Socket socket;

    Client(int port) throws IOException {
      socket = new Socket(InetAddress.getLoopbackAddress(), port);
      socket.setTcpNoDelay(true);
      socket.setSoTimeout((int) TestNode.PATIENCE.toMillis());
    }

    Client greet(String token, String... picos) throws IOException {
      return send(out -> out.writeBytes(Wire.bytes(new SlotFrames.Hello(token, List.of(picos)))));
    }

    Client admitted(String... picos) throws IOException {
      assertThat(greet(TestNode.TOKEN, picos).read().readInt()).isEqualTo(200);
      return this;
    }

    Client send(Consumer<ByteBuf> content) throws IOException {
      ByteBuf frame = SlotFrames.frame(Unpooled.buffer(), content);
      frame.readBytes(socket.getOutputStream(), frame.readableBytes());
      return this;
    }

    Client report(long slot, Report... reports) throws IOException {
      return send(new SlotFrames.Reports(slot, AMPLE_MICROS, List.of(reports))::write);
    }

    List<Grant.Mode> modes() throws IOException {
      ByteBuf frame = read();
      assertThat(frame.readInt()).as(frame.toString(UTF_8)).isEqualTo(200);
      return SlotFrames.Grants.read(frame).grants().stream().map(Grant::mode).toList();
    }

    void assertRefused(int status, String cause) throws IOException {
      try (socket) {
        ByteBuf frame = read();
        assertThat(frame.readInt()).isEqualTo(status);
        assertThat(frame.toString(UTF_8)).contains(cause);
        assertThat(socket.getInputStream().read()).isEqualTo(-1);
      }
    }

    private ByteBuf read() throws IOException {
      DataInputStream in = new DataInputStream(socket.getInputStream());
      return Unpooled.wrappedBuffer(in.readNBytes(in.readInt()));
    }

    @Override
    public void close() throws IOException {
      socket.close();
    }
  }

  @Test
  void theOwnerMovesItsOnePermitBetweenTwoNodesFromSlotToSlot() throws IOException {
    String uplink = "uplink: {owner: macro, permits: 1, lease: 2s}";
    try (TestNode macro = TestNode.start(directory, "macro", uplink);
        TestNode edge = TestNode.start(directory, "edge", uplink, macro.joinSetting());
        Client left = new Client(attachBaseline(macro, "left")).admitted("left");
        Client right = new Client(attachBaseline(edge, "right")).admitted("right")) {
      eventually(
          () -> {
            List<Integer> winners = new ArrayList<>();
            for (int turn = 0; turn < 100; turn++) {
              left.report(++slot, gaining(turn % 2 == 0 ? 4 : 2));
              right.report(slot, gaining(3));
              List<Grant.Mode> modes = List.of(left.modes().get(0), right.modes().get(0));
              winners.add(modes.contains(Grant.Mode.LOCAL) ? modes.indexOf(Grant.Mode.JOINT) : 2);
            }
            assertThat(winners).endsWith(0, 1, 0, 1, 0, 1, 0, 1, 0, 1);
          });
    }
  }

  @Test
  void picosReportTogetherOnTheBusAndOneBadReportTeachesNoneOfThem() {
    try (TestNode node = TestNode.start(directory, "solo", "uplink: {permits: 1, lease: 400ms}")) {
      attach(node, "light", 1);
      attach(node, "heavy", 1_000);
      eventually(
          () ->
              assertThat(together(node, report("light", ++slot), report("heavy", slot)))
                  .containsExactly("local", "joint"));
      long samples = attach(node, "light", 1).getLong("samples");

      assertRefused(
          () -> together(node, report("light", slot), report("heavy", slot)),
          409,
          "pico 'heavy': slot");
      assertRefused(
          () -> together(node, report("light", ++slot), report("heavy", ++slot)), 400, "one slot");
      assertRefused(
          () -> together(node, report("light", ++slot), report("light", slot)), 400, "only once");
      assertRefused(() -> together(node), 400, "at least one");
      assertThat(attach(node, "light", 1).getLong("samples")).isEqualTo(samples);
    }
  }

  @Test
  void theSlotPortNamesWhatIsWrongAndHangsUp() throws IOException {
    try (TestNode node = TestNode.start(directory, "solo")) {
      int port = attach(node, "roof", 1).getInteger("port");
      JsonNode issued =
          node.post("/v1/tokens", "{\"role\": \"submit\", \"tenant\": \"other\"}").json();
      String other = issued.get("token").asText();
      ask(node, Addresses.UPLINK_ATTACH, other, "{'pico': 'theirs', 'weights': [1]}");

      new Client(port).greet("wrong", "roof").assertRefused(401, "token");
      new Client(port).greet(other, "roof").assertRefused(403, "another tenant's");
      new Client(port).greet(TestNode.TOKEN, "absent").assertRefused(404, "attach");
      new Client(port)
          .send(out -> out.writeBytes("{}".getBytes(UTF_8)))
          .assertRefused(400, "token is missing");
      new Client(port).admitted("roof").report(1).assertRefused(400, "0 reports, for 1 picos");
      new Client(port)
          .admitted("roof")
          .report(1, gaining(-1))
          .assertRefused(400, "joint must be from 0");
      new Client(port)
          .admitted("roof")
          .send(out -> out.writeZero(20).writeInt(Integer.MAX_VALUE))
          .assertRefused(400, "middle of a report");
      Client tooLong = new Client(port);
      tooLong.socket.getOutputStream().write("GET ".getBytes(UTF_8));
      tooLong.assertRefused(413, "four bytes");

      Client revoked = new Client(port).greet(other, "theirs");
      assertThat(revoked.read().readInt()).isEqualTo(200);
      node.send("DELETE", "/v1/tokens/" + issued.findValue("id").asText(), "", TestNode.TOKEN);
      revoked.assertRefused(401, "revoked");
    }
  }

  @Test
  void aLearnerThatLosesToBackpressureOnItsTrafficSaysSo() throws IOException {
    try (TestNode node = TestNode.start(directory, "solo", "uplink: {permits: 0}")) {
      // Kept from learning, it goes on holding that a packet is not worth a transmission.
      int port =
          ask(
                  node,
                  Addresses.UPLINK_ATTACH,
                  TestNode.TOKEN,
                  "{'pico': 'roof', 'weights': [1], 'costs': {'power': 2}, 'policy': 'max-rate'}")
              .getInteger("port");
      try (Client client = new Client(port).admitted("roof")) {
        while (slot < 4_500) {
          client.report(++slot, new Report(List.of(new Report.User(1, 1, 1, 1)), 0, 0)).modes();
        }
      }

      JsonNode comparison = node.get("/v1/models/uplink.roof").json().get("comparison");
      assertThat(comparison.get("baseline").asText()).isEqualTo("backpressure");
      assertThat(comparison.get("baselineCost").asDouble()).isEqualTo(2);
      assertThat(comparison.get("cost").asDouble()).isBetween(27.0, 28.0);
    }
  }

  private static int attachBaseline(TestNode node, String pico) {
    return ask(
            node,
            Addresses.UPLINK_ATTACH,
            TestNode.TOKEN,
            "{'pico': '%s', 'weights': [1], 'policy': 'max-rate'}".formatted(pico))
        .getInteger("port");
  }

  private static Report gaining(int joint) {
    return new Report(List.of(new Report.User(4, 0, 1, joint)), 0, 8);
  }

  private static List<String> together(TestNode node, String... reports) {
    return ask(
            node,
            Addresses.UPLINK_REPORTS,
            TestNode.TOKEN,
            "{'within': '1s', 'reports': [%s]}".formatted(String.join(",", reports)))
        .getJsonArray("grants")
        .stream()
        .map(grant -> ((JsonObject) grant).getString("mode"))
        .toList();
  }
}
