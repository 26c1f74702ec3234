package dev.edgewise.api;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.Wire;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.eventbus.Message;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.NetServer;
import io.vertx.ext.bridge.BridgeOptions;
import io.vertx.ext.bridge.PermittedOptions;
import io.vertx.ext.eventbus.bridge.tcp.TcpEventBusBridge;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The client against Vert.x's real bridge, with the test in the node's place behind it. */
@Timeout(120)
class EdgewiseClientTest {
  private final Vertx vertx = Vertx.vertx();
  private final BlockingQueue<Message<JsonObject>> requests = new LinkedBlockingQueue<>();
  private volatile int bridgePort;
  private volatile String nodeName = "north";
  private TcpEventBusBridge bridge;
  private String url;
  private EdgewiseClient client;

  @BeforeEach
  void start() throws IOException {
    for (String address : List.of(Addresses.SUBMIT, Addresses.GET, Addresses.CANCEL)) {
      vertx.eventBus().<JsonObject>consumer(address, requests::add);
    }
    startBridge("edgewise\\..*");
    url =
        "http://127.0.0.1:"
            + vertx
                .createHttpServer()
                .requestHandler(this::describeNode)
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
    client = EdgewiseClient.connect(vertx, url, "secret").await();
  }

  @AfterEach
  void stop() {
    vertx.close().await();
  }

  @Test
  void aSubmissionCarriesTheTokenAndAnInventedId() throws InterruptedException {
    Future<Job> answer = client.submit(JobSpec.command("echo", "hé").weight(5).build());

    Message<JsonObject> request = nextRequest();
    reply(request, "queued");

    assertThat(request.address()).isEqualTo("edgewise.jobs.submit");
    assertThat(request.headers().get("authorization")).isEqualTo("Bearer secret");
    assertThat(request.body().getJsonArray("command")).containsExactly("echo", "hé");
    assertThat(request.body().getInteger("weight")).isEqualTo(5);
    assertThat(answer.await().id()).isNotBlank().isEqualTo(request.body().getString("id"));
  }

  @Test
  void repliesInAnyOrderReachTheirCalls() throws InterruptedException {
    Future<Job> first = client.get("first");
    Future<Job> second = client.cancel("second");
    Message<JsonObject> early = nextRequest();

    reply(nextRequest(), "running");
    reply(early, "running");

    assertThat(first.await().id()).isEqualTo("first");
    assertThat(second.await().id()).isEqualTo("second");
  }

  @Test
  void aFutureCompletesOnItsCallersContext() throws Exception {
    Promise<Context> ofVerticle = Promise.promise();
    vertx.deployVerticle(context -> Future.succeededFuture(ofVerticle.tryComplete(context)));
    Context caller = ofVerticle.future().await();
    Promise<Context> seen = Promise.promise();
    caller.runOnContext(
        nothing -> client.get("a").onSuccess(job -> seen.complete(Vertx.currentContext())));

    reply(nextRequest(), "running");

    assertThat(seen.future().await()).isSameAs(caller);
  }

  @Test
  void awaitFinalAsksTheHomeAgainUntilTheJobIsFinal() throws InterruptedException {
    Future<Job> answer = client.awaitFinal("slow");

    reply(nextRequest(), "paused");
    Message<JsonObject> again = nextRequest();
    reply(again, "timed-out");

    assertThat(again.body()).isEqualTo(JsonObject.of("id", "slow", "home", "north", "wait", "1m"));
    assertThat(answer.await().state()).isEqualTo(JobState.TIMED_OUT);
  }

  @Test
  void aReplyMayBeLargerThanARequest() throws InterruptedException {
    String large = "x".repeat(2 * Wire.MAX_REQUEST_BYTES);
    Future<Job> answer = client.get("a");

    nextRequest().reply(JsonObject.of("id", "a", "handler", "h", "result", large));

    assertThat(answer.await().result().textValue()).isEqualTo(large);
  }

  @Test
  void aRefusalKeepsItsStatusAndDetail() throws InterruptedException {
    Future<Job> answer = client.get("a");

    nextRequest().fail(429, "the node is full");

    assertThat(failure(answer).status()).isEqualTo(429);
    assertThat(failure(answer)).hasMessage("the node is full");
  }

  @Test
  void aWrongTokenFailsTheConnect() {
    assertThat(failure(EdgewiseClient.connect(vertx, url, "guess")).status()).isEqualTo(401);
  }

  @Test
  void aDropFailsOpenCallsAndTheNextCallFindsTheNewPort() throws Exception {
    Future<Job> open = client.get("frame-17");
    nextRequest();

    bridge.close().await();

    assertThat(failure(open).isRetryable()).isTrue();
    assertThat(failure(open)).hasMessageContainingAll("frame-17", url);
    assertThat(failure(client.get("a"))).hasMessageContaining("cannot reach");

    startBridge("edgewise\\..*");
    Future<Job> later = client.get("frame-17");
    reply(nextRequest(), "succeeded");
    assertThat(later.await().state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void aSubmissionWhoseAnswerIsLostIsSentAgainUnderItsId() throws Exception {
    Future<Job> answer = client.submit(JobSpec.command("true").build());
    JsonObject first = nextRequest().body();

    bridge.close().await();
    startBridge("edgewise\\..*");
    nextRequest().fail(503, "the node is starting");
    Message<JsonObject> again = nextRequest();
    reply(again, "queued");

    assertThat(again.body()).isEqualTo(first);
    assertThat(answer.await().id()).isEqualTo(first.getString("id"));
  }

  @Test
  void aSubmissionIsNotSentAgainToAnotherNode() throws Exception {
    Future<Job> answer = client.submit(JobSpec.command("true").id("frame-17").build());
    nextRequest();
    TcpEventBusBridge ofNorth = bridge;

    nodeName = "south";
    startBridge("edgewise\\..*");
    ofNorth.close().await();

    assertThat(failure(answer).status()).isEqualTo(503);
    assertThat(failure(answer)).hasMessageContainingAll("frame-17", "north", "south");
    assertThat(requests).isEmpty();
  }

  @Test
  void closingEndsTheResending() throws InterruptedException {
    Future<Job> answer = client.submit(JobSpec.command("true").build());
    nextRequest();
    bridge.close().await();

    client.close().await();

    assertThat(failure(answer)).hasMessageContaining("client was closed");
  }

  @Test
  void aRefusalThatNamesNoRequestFailsTheOpenCalls() throws IOException {
    startBridge("nothing");

    assertThat(failure(EdgewiseClient.connect(vertx, url, "secret").await().get("a")))
        .hasMessageContaining("access_denied");
  }

  @Test
  void aPortThatSpeaksAnotherProtocolIsReported() {
    NetServer stranger =
        vertx
            .createNetServer()
            .connectHandler(socket -> socket.handler(bytes -> socket.write("HTTP/1.1 400\r\n\r\n")))
            .listen(0, "127.0.0.1")
            .await();
    bridgePort = stranger.actualPort();

    assertThat(failure(EdgewiseClient.connect(vertx, url, "secret").await().get("a")))
        .hasMessageContaining("other than a bridge frame");
  }

  @Test
  void tooManyOpenCallsAreRefusedAtOnceYetCancelStillWorks() throws InterruptedException {
    JobSpec large = JobSpec.handler("h").payload("x".repeat(1_000_000)).build();
    List<Future<Job>> open = new ArrayList<>();
    for (int i = 0; i <= JobRequests.MAX_OPEN_BYTES / 1_000_000; i++) {
      open.add(client.submit(large));
    }
    for (int i = 0; i <= 1_000_000 / JobRequests.MIN_CALL_BYTES; i++) {
      open.add(client.get("a"));
    }

    assertThat(failure(client.get("a")).status()).isEqualTo(429);
    assertThat(client.cancel("a").isComplete()).isFalse();

    reply(nextRequest(), "queued");
    open.get(0).await();
    assertThat(client.get("a").isComplete()).isFalse();
  }

  @Test
  void anOversizedJobIsRefusedWithoutCostingTheConnection() {
    JobSpec huge = JobSpec.handler("h").payload("x".repeat(Wire.MAX_REQUEST_BYTES)).build();

    assertThat(failure(client.submit(huge)).status()).isEqualTo(413);
  }

  @Test
  void closingFailsOpenAndLaterCalls() throws InterruptedException {
    Future<Job> open = client.awaitFinal("a");
    nextRequest();

    client.close().await();

    assertThat(failure(open)).hasMessageContaining("client was closed");
    assertThat(catchThrowableOfType(IllegalStateException.class, client.get("a")::await))
        .hasMessageContaining("client was closed");
  }

  private void startBridge(String permitted) throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      bridgePort = free.getLocalPort();
    }
    bridge =
        TcpEventBusBridge.create(
                vertx,
                new BridgeOptions()
                    .addInboundPermitted(new PermittedOptions().setAddressRegex(permitted)))
            .listen(bridgePort, "127.0.0.1")
            .await();
  }

  private void describeNode(HttpServerRequest request) {
    if ("Bearer secret".equals(request.getHeader("Authorization"))) {
      request.response().end(JsonObject.of("name", nodeName, "bridgePort", bridgePort).encode());
    } else {
      request.response().setStatusCode(401).end("{\"detail\": \"wrong token\"}");
    }
  }

  private Message<JsonObject> nextRequest() throws InterruptedException {
    Message<JsonObject> request = requests.poll(60, SECONDS);
    assertThat(request).as("a request").isNotNull();
    return request;
  }

  private static void reply(Message<JsonObject> request, String state) {
    request.reply(
        JsonObject.of(
            "id", request.body().getString("id"), "handler", "h", "home", "north", "state", state));
  }

  private static EdgewiseException failure(Future<?> call) {
    return catchThrowableOfType(EdgewiseException.class, call::await);
  }
}
