package dev.edgewise.node.server.http;

import static dev.edgewise.api.JobSpec.command;
import static dev.edgewise.node.server.TestNode.TOKEN;
import static dev.edgewise.node.server.TestNode.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.Page;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.server.TestNode;
import dev.edgewise.node.server.access.PendingConnections;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.LoggerFactory;

/** One real node, through the routes of its OpenAPI file. */
@Timeout(180)
class HttpApiTest {
  @TempDir static Path home;
  private static TestNode node;

  @BeforeAll
  static void start() {
    node = TestNode.start(home, "solo", "limits: {jobs: 3}");
  }

  @AfterAll
  static void stop() {
    node.close();
  }

  /** A job that holds its slot until the file exists. */
  private static JobSpec.Builder gated(String id, Path gate) {
    return command(
            "sh",
            "-c",
            "echo before; until [ -e \"$0\" ]; do sleep 0.02; done; echo after",
            gate.toString())
        .id(id);
  }

  @Test
  void commandRunsWithItsEnvironmentAndReportsItsExitCode() {
    node.submit(
        command(
                "sh",
                "-c",
                "echo $GREETING $EDGEWISE_JOB_ID $EDGEWISE_ATTEMPT $EDGEWISE_NODE; exit 3")
            .id("greet")
            .env("GREETING", "hi"));

    Job job = node.finished("greet");

    assertThat(job)
        .extracting(Job::state, Job::exitCode, Job::home, Job::node, Job::attempt)
        .containsExactly(JobState.FAILED, 3, "solo", "solo", 1);
    assertThat(node.get("/v1/jobs/greet/logs").text()).isEqualTo("hi greet 1 solo\n");
  }

  @Test
  void batchCoversItsUnitsOnceHoweverOftenItIsSent() {
    String batch =
        """
        {"units": 7, "job": {"id": "batch", "kind": "ranges", "command":
          ["sh", "-c", "seq $EDGEWISE_RANGE_START $((EDGEWISE_RANGE_END - 1))"]}}""";

    TestNode.Answer first = node.post("/v1/batches", batch);
    assertThat(first.status()).as(first.text()).isEqualTo(202);
    StringBuilder done = new StringBuilder();
    for (Object part : Wire.read(first.text().getBytes(UTF_8), Page.class).items()) {
      String id = Wire.mapper().convertValue(part, Job.class).id();
      node.finished(id);
      done.append(node.get("/v1/jobs/" + id + "/logs").text());
    }

    assertThat(done.toString()).isEqualTo("0\n1\n2\n3\n4\n5\n6\n");
    assertThat(node.post("/v1/batches", batch).status()).isEqualTo(200);
    assertThat(node.post("/v1/batches", batch.replace("7", "8")).status()).isEqualTo(409);
    assertThat(node.post("/v1/batches", batch.replace("seq", "echo")).status()).isEqualTo(409);
    assertThat(node.post("/v1/batches", batch.replace("7", "0")).detail())
        .contains("units must be");
    assertThat(node.post("/v1/batches", "{}").detail()).contains("needs a job");
  }

  @Test
  void resendingIsSafeBeforeAndAfterTheJobEnds() {
    String job =
        "{\"id\": \"again\", \"handler\": \"edgewise.echo\", \"payload\": {\"n\": 1.50, \"big\": 12345678901234567890}, \"estimate\": \"0.2s\"}";

    assertThat(node.post("/v1/jobs", job).status()).isEqualTo(202);
    assertThat(node.post("/v1/jobs", job).status()).isEqualTo(200);
    assertThat(node.finished("again").result().get("big").asText())
        .isEqualTo("12345678901234567890");
    assertThat(node.post("/v1/jobs", job).status()).isEqualTo(200);
    assertThat(node.post("/v1/jobs", job.replace("0.2s", "3s")).status()).isEqualTo(409);
  }

  @Test
  void thePageIsPublicAndMayLoadNothingFromElsewhere() {
    TestNode.Answer page = node.send("GET", "/", "", null);

    assertThat(page.status()).isEqualTo(200);
    assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
        .startsWith("default-src 'none'")
        .doesNotContain("unsafe", "*");
  }

  @ParameterizedTest
  @CsvSource({
    "GET,/v1/jobs",
    "POST,/v1/jobs",
    "DELETE,/v1/jobs/x",
    "GET,/v1/jobs/x/logs",
    "GET,/v1/nodes",
    "GET,/metrics",
    "GET,/v1/instance",
    "GET,/v1/activity",
    "GET,/v1/ratio",
    "GET,/v1/cells",
    "GET,/web/../metrics",
    "GET,/web/other.js",
    "GET,/healthz/../metrics",
    "GET,/other"
  })
  void everyRouteButHealthNeedsTheToken(String method, String path) {
    assertThat(node.send(method, path, "", null).status()).isEqualTo(401);
    assertThat(node.send(method, path, "", TOKEN + "x").detail()).contains("token");
    assertThat(node.send("GET", "/healthz", "", null).status()).isEqualTo(200);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {"comand": ["ls"]}                    | nearest valid one is 'command'
      {"command": "ls"}                     | command must be a list
      {"command": ["ls"], "weight": 0}      | weight must be from 1
      {"command": ["ls"], "timeout": 30}    | '30' is not a duration
      {"command": ["ls"], "weight": "5"}    | weight
      {}                                    | needs a command or a handler
      {"command": [                         | not valid JSON
      ``                                    | expected an object
      """)
  void mistakesInAJobAreNamed(String body, String complaint) {
    TestNode.Answer answer = node.post("/v1/jobs", body);

    assertThat(answer.status()).isEqualTo(400);
    assertThat(answer.detail()).contains(complaint);
  }

  @Test
  void routerEnforcesTheOpenApiFile() {
    assertThat(node.get("/v1/jobs?limit=1001").detail()).contains("limit");
    assertThat(node.get("/v1/jobs?state=asleep").detail()).contains("timed-out");
    assertThat(node.send("PUT", "/v1/node/policy", "{\"policy\": \"best\"}", TOKEN).status())
        .isEqualTo(400);
    assertThat(node.send("PUT", "/v1/jobs", "", TOKEN).status()).isEqualTo(405);
    assertThat(node.get("/v1/jobs/nobody").status()).isEqualTo(404);
    assertThat(node.get("/v1/jobs?limit=1.0").status()).isEqualTo(200);
    assertThat(node.send("DELETE", "/v1/jobs/x?tennant=lab", "", TOKEN).detail())
        .contains("'tennant'", "'tenant'");
    assertThat(node.post("/v1/tokens", "{\"role\": \"root\"}").detail()).contains("submit");
    assertThat(node.post("/v1/tokens", "{}").detail()).contains("needs a role");
    assertThat(node.post("/v1/tokens", "{\"roll\": \"read\"}").detail()).contains("'role'");
  }

  @Test
  void brokenHttpGetsAProblemToo() throws IOException {
    assertThat(node.get("/v1/jobs/" + "x".repeat(5_000)).detail()).contains("4096");
    try (Socket socket = connect()) {
      socket
          .getOutputStream()
          .write("GET /healthz?a=%zz HTTP/1.1\r\nHost: h\r\n\r\nnonsense\r\n\r\n".getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .containsSubsequence("\"status\":400", "zz", "not valid HTTP");
    }
  }

  @Test
  void strangersHoldNoBodyAndOnlySoManyConnections() throws IOException {
    assertThat(node.send("GET", "/healthz", "body", null).status()).isEqualTo(401);
    List<Socket> idle = new ArrayList<>();
    try {
      while (idle.size() <= PendingConnections.MAX_CONNECTIONS) {
        idle.add(connect());
      }
      assertThat(idle.get(0).getInputStream().read()).isEqualTo(-1);
      assertThat(node.get("/v1/node").status()).isEqualTo(200);
    } finally {
      for (Socket socket : idle) {
        socket.close();
      }
    }
  }

  private static Socket connect() throws IOException {
    Socket socket =
        new Socket(InetAddress.getLoopbackAddress(), URI.create(node.node.url()).getPort());
    socket.setSoTimeout((int) TestNode.PATIENCE.toMillis());
    return socket;
  }

  @Test
  void sizeAndNestingHaveLimits() {
    TestNode.Answer large =
        node.post("/v1/jobs", "{\"command\": [\"" + "x".repeat(Wire.MAX_REQUEST_BYTES) + "\"]}");
    TestNode.Answer deep =
        node.post(
            "/v1/jobs",
            "{\"handler\": \"h\", \"payload\": " + "[".repeat(100_000) + "]".repeat(100_000) + "}");

    assertThat(large.status()).isEqualTo(413);
    assertThat(large.detail()).contains("1MiB");
    assertThat(deep.status()).isEqualTo(400);
    assertThat(deep.detail()).contains("nesting", "64");
  }

  @Test
  void fullNodeSaysWhenToRetryAndStillCancels() {
    List<String> ids =
        Stream.generate(() -> node.submit(command("true").require("gpu", "yes")).id())
            .limit(3)
            .toList();

    TestNode.Answer refused = node.post("/v1/jobs", "{\"command\": [\"true\"]}");

    assertThat(refused.status()).isEqualTo(429);
    assertThat(refused.headers().firstValue("Retry-After")).hasValue("1");
    assertThat(refused.detail()).contains("limits.jobs");
    assertThat(ids)
        .allSatisfy(
            id ->
                assertThat(node.send("DELETE", "/v1/jobs/" + id, "", TOKEN).job().state())
                    .isEqualTo(JobState.CANCELLED));
  }

  @Test
  void denserJobReallyPausesACommandAndExplainSaysSo(@TempDir Path gates) throws IOException {
    node.submit(gated("slow", gates.resolve("slow")).estimate(Duration.ofDays(1)));
    node.awaitState("slow", JobState.RUNNING);
    node.submit(
        gated("urgent", gates.resolve("urgent")).estimate(Duration.ofMinutes(10)).weight(5));
    node.awaitState("urgent", JobState.RUNNING);

    assertThat(node.get("/v1/jobs/slow/explain").json().get("status").asText())
        .contains("behind 1 job");
    assertThat(Durations.parse(node.get("/v1/node").json().get("backlog").asText()))
        .isGreaterThan(Duration.ofHours(12));
    JsonNode quote = node.get("/v1/jobs/urgent/explain").json().at("/quotes/0");
    assertThat(
            Stream.of("upload", "wait", "run", "download", "delayToOthers", "cost")
                .map(part -> quote.get(part).asText()))
        .containsExactly("0ms", "0ms", "10m", "0ms", "10m", "1h");
    assertThat(node.send("PUT", "/v1/node/policy", "{\"policy\": \"nearest\"}", TOKEN).status())
        .isEqualTo(409);

    Files.createFile(gates.resolve("urgent"));
    Files.createFile(gates.resolve("slow"));
    assertThat(node.finished("urgent").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(node.finished("slow").preemptions()).isPositive();
    assertThat(node.get("/metrics").text())
        .containsPattern("edgewise_preemptions_total [1-9]")
        .containsPattern("edgewise_job_response_seconds_count [1-9]")
        .containsPattern("edgewise_estimate_error_ratio_count [1-9]")
        .contains("edgewise_queue_depth 0");
  }

  @Test
  void followedLogArrivesWhileTheJobRuns(@TempDir Path gates) throws IOException {
    node.submit(gated("followed", gates.resolve("open")));

    Iterator<String> lines = node.stream("/v1/jobs/followed/logs?follow=true");

    assertThat(lines.next()).isEqualTo("before");
    node.awaitState("followed", JobState.RUNNING);
    Files.createFile(gates.resolve("open"));
    assertThat(lines).toIterable().containsExactly("after");
  }

  @Test
  void followedLogGoesOnThroughARetry(@TempDir Path gates) throws IOException {
    Path gate = gates.resolve("open");
    node.submit(
        command(
                "sh",
                "-c",
                "echo try $EDGEWISE_ATTEMPT; until [ -e \"$0\" ]; do sleep 0.02; done; [ $EDGEWISE_ATTEMPT = 2 ]",
                gate.toString())
            .id("retried")
            .retries(1));

    Iterator<String> lines = node.stream("/v1/jobs/retried/logs?follow=true");
    Files.createFile(gate);

    assertThat(lines).toIterable().containsExactly("try 1", "try 2");
    assertThat(node.get("/v1/jobs/retried/logs").text()).isEqualTo("try 2\n");
  }

  @Test
  void followerThatHangsUpIsNoFailureOfTheNode() throws IOException {
    ListAppender<ILoggingEvent> logged = new ListAppender<>();
    logged.start();
    Logger log = (Logger) LoggerFactory.getLogger(Refusals.class);
    log.addAppender(logged);
    node.submit(command("yes").id("chatty"));

    try (Socket socket = connect()) {
      socket
          .getOutputStream()
          .write(
              "GET /v1/jobs/chatty/logs?follow=true HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer %s\r\n\r\n"
                  .formatted(TOKEN)
                  .getBytes(UTF_8));
      assertThat(socket.getInputStream().readNBytes(1 << 20)).hasSize(1 << 20);
    }
    node.send("DELETE", "/v1/jobs/chatty", "", TOKEN);
    eventually(() -> assertThat(node.get("/v1/node").json().get("running").asInt()).isZero());
    log.detachAppender(logged);

    assertThat(logged.list).isEmpty();
  }

  @Test
  void timeoutEndsACommand() {
    node.submit(command("sleep", "600").id("endless").timeout(Duration.ofMillis(50)));

    assertThat(node.finished("endless").state()).isEqualTo(JobState.TIMED_OUT);
    eventually(() -> assertThat(node.get("/v1/node").json().get("running").asInt()).isZero());
  }
}
