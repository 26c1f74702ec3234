package dev.edgewise.node.server.bus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSelection;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.server.TestNode;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The TCP bridge as a program in another language meets it, and as the Java client does. */
@Timeout(180)
class BridgeTest {
  @TempDir static Path home;
  private static TestNode node;

  private Socket socket;

  @BeforeAll
  static void start() {
    node = TestNode.start(home, "solo");
  }

  @AfterAll
  static void stop() {
    node.close();
  }

  @BeforeEach
  void connect() throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), node.node.bridgePort());
    socket.setSoTimeout((int) TestNode.PATIENCE.toMillis());
  }

  @AfterEach
  void disconnect() throws IOException {
    socket.close();
  }

  @Test
  void plainAddressesMeanThisNode() throws IOException {
    JsonObject job =
        new JsonObject().put("id", "bridged").put("command", List.of("sh", "-c", "exit 4"));

    JsonObject accepted = exchange("send", "edgewise.jobs.submit", TestNode.TOKEN, job);
    JsonObject repeated = exchange("send", "edgewise.jobs.submit.solo", TestNode.TOKEN, job);
    JsonObject ended =
        exchange(
            "send",
            "edgewise.jobs.get",
            TestNode.TOKEN,
            new JsonObject().put("id", "bridged").put("wait", "60s"));

    assertThat(accepted.getJsonObject("headers").getString("status")).isEqualTo("202");
    assertThat(repeated.getJsonObject("headers").getString("status")).isEqualTo("200");
    assertThat(ended.getJsonObject("body").getInteger("exitCode")).isEqualTo(4);
    assertThat(node.get("/v1/audit").json().get("items"))
        .filteredOn(entry -> entry.get("target").asText().equals("bridged"))
        .extracting(entry -> entry.at("/by/via").asText() + " " + entry.at("/by/address").asText())
        .containsExactly("bridge 127.0.0.1");
  }

  @Test
  void refusalsCarryTheHttpStatus() throws IOException {
    JsonObject job = new JsonObject().put("command", List.of("true"));

    assertThat(exchange("send", "edgewise.jobs.submit", "wrong", job).getInteger("failureCode"))
        .isEqualTo(401);
    assertThat(
            exchange("send", "edgewise.jobs.submit", TestNode.TOKEN, "text")
                .getInteger("failureCode"))
        .isEqualTo(400);
    assertThat(
            exchange("send", "edgewise.jobs.submit", TestNode.TOKEN, job.copy().put("wieght", 2))
                .getString("message"))
        .contains("'weight'");
    assertThat(
            exchange(
                    "send",
                    "edgewise.jobs.submit",
                    TestNode.TOKEN,
                    job.copy().put("kind", "k".repeat(Wire.MAX_REQUEST_BYTES)))
                .getInteger("failureCode"))
        .isEqualTo(413);
    assertThat(
            exchange(
                    "send",
                    "edgewise.jobs.cancel",
                    TestNode.TOKEN,
                    new JsonObject().put("id", "nobody"))
                .getInteger("failureCode"))
        .isEqualTo(404);
  }

  @ParameterizedTest
  @CsvSource({
    "send,edgewise.jobs.submit.other",
    "send,edgewise.peer.solo.1",
    "register,edgewise.jobs.submit.solo",
    "publish,edgewise.jobs.submit.solo"
  })
  void nothingElseOnTheBusIsOpen(String type, String address) throws IOException {
    assertThat(exchange(type, address, TestNode.TOKEN, new JsonObject()).getString("message"))
        .isEqualTo("access_denied");
  }

  @Test
  void pingIsAnswered() throws IOException {
    sendText("{\"type\": \"ping\"}");

    assertThat(readFrame().getString("type")).isEqualTo("pong");
  }

  @Test
  void bodyMayComeFirstAndNeedsNoReplyAddress() throws IOException {
    sendText(
        """
        { "body" : {"id": "unanswered", "command": ["echo", "é}"]} , "type": "send",
          "address": "edgewise.jobs.submit", "headers": {"authorization": "Bearer %s"}}"""
            .formatted(TestNode.TOKEN));

    JsonObject query = new JsonObject().put("id", "unanswered").put("wait", "60s");
    TestNode.eventually(
        () ->
            assertThat(exchange("send", "edgewise.jobs.get", TestNode.TOKEN, query).encode())
                .contains("succeeded", "é}"));
  }

  @Test
  void oversizedFrameIsRefusedBeforeItIsRead() throws IOException {
    new DataOutputStream(socket.getOutputStream()).writeInt(Integer.MAX_VALUE);

    assertThat(readFrame().getInteger("failureCode")).isEqualTo(413);
    assertThat(socket.getInputStream().read()).isEqualTo(-1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "{", "[]", "null", "{}", "{\"type\": \"post\"}", "{\"type\": \"send\"}"})
  void malformedFrameIsAnswered(String frame) throws IOException {
    sendText(frame);

    assertThat(readFrame().getInteger("failureCode")).isEqualTo(400);
    assertThat(socket.getInputStream().read()).isEqualTo(-1);
  }

  @Test
  void strangersUnfinishedFramesAreBoundedAndHarmNoClient() throws IOException {
    JsonObject query = new JsonObject().put("id", "nobody");
    exchange("send", "edgewise.jobs.get", TestNode.TOKEN, query);
    List<Socket> strangers = new ArrayList<>();
    try {
      while (strangers.size() < 18) {
        Socket stranger = new Socket(InetAddress.getLoopbackAddress(), node.node.bridgePort());
        strangers.add(stranger);
        stranger.setSoTimeout((int) TestNode.PATIENCE.toMillis());
        new DataOutputStream(stranger.getOutputStream()).writeInt(2 << 20);
        stranger.getOutputStream().write(new byte[strangers.size() == 1 ? 0 : 1 << 20]);
      }

      assertThat(strangers.get(0).getInputStream().read()).isEqualTo(-1);
      assertThat(
              exchange("send", "edgewise.jobs.get", TestNode.TOKEN, query)
                  .getInteger("failureCode"))
          .isEqualTo(404);
    } finally {
      for (Socket stranger : strangers) {
        stranger.close();
      }
    }
  }

  @Test
  void clientThatReadsNoAnswersIsDropped() throws IOException {
    node.submit(JobSpec.handler("absent").id("large").payload("x".repeat(1_000_000)));
    JsonObject query = new JsonObject().put("id", "large");
    for (int sent = 0; sent < 48; sent++) {
      send("send", "edgewise.jobs.get", TestNode.TOKEN, query);
    }

    TestNode.eventually(
        () -> assertThatIOException().isThrownBy(() -> send("ping", "", TestNode.TOKEN, query)));
  }

  @Test
  void javaClientSubmitsWaitsAndCancels() {
    EdgewiseClient client =
        EdgewiseClient.connect(node.node.vertx(), node.node.url(), TestNode.TOKEN).await();

    Job echo =
        client.submit(JobSpec.handler("edgewise.echo").payload(List.of(1, 2)).build()).await();
    Job stuck = client.submit(JobSpec.command("true").require("gpu", "yes").build()).await();

    assertThat(client.awaitFinal(echo.id()).await().result()).isEqualTo(Wire.tree(List.of(1, 2)));
    assertThat(client.cancel(stuck.id()).await().state()).isEqualTo(JobState.CANCELLED);
    client.close().await();
  }

  @Test
  void javaClientCancelsCountsAndRerunsTheJobsInOneState() {
    EdgewiseClient client =
        EdgewiseClient.connect(node.node.vertx(), node.node.url(), TestNode.TOKEN).await();
    Map<String, String> tags = Map.of("run", "by-state");
    JobSelection tagged = JobSelection.all().tags(tags);
    client.run(JobSpec.command("false").id("failing").tags(tags).build()).await();
    client.submit(JobSpec.command("true").require("gpu", "yes").tags(tags).build()).await();

    assertThat(client.cancelAll(tagged.state(JobState.RUNNING)).await()).isZero();
    assertThat(client.cancelAll(tagged.state(JobState.QUEUED)).await()).isOne();
    assertThat(client.awaitAll(tagged.state(JobState.FAILED)).await())
        .isEqualTo(Map.of(JobState.FAILED, 1L));
    assertThat(client.rerun(tagged.state(JobState.FAILED)).await())
        .containsExactly("failing.rerun1");
    client.close().await();
  }

  private JsonObject exchange(String type, String address, String token, Object body)
      throws IOException {
    send(type, address, token, body);
    return readFrame();
  }

  private void send(String type, String address, String token, Object body) throws IOException {
    sendText(
        new JsonObject()
            .put("type", type)
            .put("address", address)
            .put("replyAddress", "answer")
            .put("headers", new JsonObject().put("Authorization", "Bearer " + token))
            .put("body", body)
            .encode());
  }

  private void sendText(String json) throws IOException {
    byte[] frame = json.getBytes(UTF_8);
    DataOutputStream out = new DataOutputStream(socket.getOutputStream());
    out.writeInt(frame.length);
    out.write(frame);
  }

  private JsonObject readFrame() throws IOException {
    DataInputStream in = new DataInputStream(socket.getInputStream());
    return new JsonObject(Buffer.buffer(in.readNBytes(in.readInt())));
  }
}
