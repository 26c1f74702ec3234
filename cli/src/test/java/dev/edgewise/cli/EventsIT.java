package dev.edgewise.cli;

import static dev.edgewise.cli.Installation.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobEvent;
import dev.edgewise.api.JobSelection;
import dev.edgewise.api.JobState;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.EventPage;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.BridgeClient;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.client.NodeUrl;
import dev.edgewise.cli.Installation.Result;
import dev.edgewise.cli.Installation.Running;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.streams.ReadStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Events on real nodes, as each kind of client reads them. */
@Timeout(600)
class EventsIT {
  @TempDir Path scratch;
  private Installation edgewise;
  private final Vertx vertx = Vertx.vertx();

  @BeforeEach
  void install() throws Exception {
    edgewise = new Installation(scratch);
  }

  @AfterEach
  void stop() {
    vertx.close().await();
    edgewise.close();
  }

  private StartedNode start(String name, String settings) throws IOException {
    return StartedNode.start(edgewise, List.of(), scratch, name, settings);
  }

  private EdgewiseClient client(StartedNode node, String token) {
    return EdgewiseClient.connect(vertx, node.url(), token).await();
  }

  /** Returns once the stream has begun. */
  private static Iterator<String> stream(
      StartedNode node, String token, String query, String lastId) throws Exception {
    HttpResponse<Stream<String>> answer =
        HttpClient.newHttpClient()
            .send(
                HttpRequest.newBuilder(URI.create(node.url() + "/v1/events" + query))
                    .header("Authorization", "Bearer " + token)
                    .header("Last-Event-ID", lastId)
                    .build(),
                HttpResponse.BodyHandlers.ofLines());
    assertThat(answer.headers().firstValue("Content-Type")).contains("text/event-stream");
    return answer.body().iterator();
  }

  private static JobEvent next(Iterator<String> lines) {
    List<String> fields = new ArrayList<>();
    String line = lines.next();
    for (; !line.startsWith("data: "); line = lines.next()) {
      fields.add(line);
    }
    JobEvent event = Wire.read(line.substring("data: ".length()).getBytes(UTF_8), JobEvent.class);
    assertThat(fields).endsWith("id: " + event.cursor(), "event: " + event.type().label());
    return event;
  }

  @Test
  void streamIsOneTenantsResumesAcrossAKillAndEndsWithItsToken() throws Exception {
    StartedNode first = start("home", "");
    String token =
        first.verb("token", "create", "--role", "submit", "--tenant", "other").out().strip();
    Iterator<String> lines = stream(first, token, "", "");
    first.verb("run", "--id", "not-theirs", "true").succeeded();
    first.verbWith(token, "run", "--id", "theirs", "--estimate", "1h", "true").succeeded();
    JobEvent queued = next(lines);
    assertThat(queued.job().id()).isEqualTo("theirs");
    assertThat(next(stream(first, token, "", queued.cursor())).job().state())
        .isEqualTo(JobState.RUNNING);
    assertThat(first.verbWith(token, "watch", "--tenant", "default").err())
        .contains("'other' only");
    first.crash();

    try (StartedNode node = start("home", "")) {
      node.verbWith(token, "run", "--id", "later", "true").succeeded();
      Iterator<String> resumed = stream(node, token, "?states=succeeded", queued.cursor());
      assertThat(next(resumed).detail()).isEqualTo("home has restarted");
      assertThat(next(resumed).job().id()).isEqualTo("later");

      Promise<Throwable> failure = Promise.promise();
      client(node, token)
          .watch(JobSelection.all())
          .await()
          .exceptionHandler(failure::complete)
          .handler(event -> {});
      String id =
          Wire.mapper()
              .readTree(node.verb("token", "list", "--json").out())
              .at("/items/0/id")
              .asText();
      node.verb("token", "revoke", id).succeeded();
      node.verb("run", "true").succeeded();
      resumed.forEachRemaining(line -> assertThat(line).doesNotStartWith("data"));
      assertThat(failure.future().await()).hasMessageContaining("token");
    }
  }

  @Test
  void watchAndTheJavaClientFollowAnotherHomeThroughARestartOfTheirOwn() throws Exception {
    Path gate = scratch.resolve("gate");
    try (StartedNode far = start("far", "")) {
      Matcher address = Pattern.compile("--join ([\\d.:]+)").matcher(far.running().err());
      assertThat(address.find()).isTrue();
      String settings = "slots: 0\njoin: ['" + address.group(1) + "']";
      StartedNode near = start("near", settings);
      patiently().until(() -> near.verb("run", "true").exitCode() == 0);
      List<JobEvent> seen = new CopyOnWriteArrayList<>();
      ReadStream<JobEvent> events =
          client(near, StartedNode.TOKEN).watch(JobSelection.all().home("far"), "j").await();
      events.pause().handler(seen::add);
      far.verb(
              "submit",
              "--id",
              "j",
              "sh",
              "-c",
              "until test -e " + gate + "; do sleep 0.1; done; exit 3")
          .succeeded();
      Running watch =
          edgewise.startProgram(
              Map.of("EDGEWISE_URL", near.url(), "EDGEWISE_TOKEN", StartedNode.TOKEN),
              List.of(edgewise.launcher.toString(), "watch", "j"));
      patiently().until(() -> watch.out().contains("running"));
      events.fetch(1);
      patiently().until(() -> !seen.isEmpty());
      assertThat(seen).hasSize(1);

      near.crash();
      Files.createFile(gate);
      far.await("j", JobState.FAILED);
      edgewise.environment.put(
          "EDGEWISE_NODE_HTTP_PORT", Integer.toString(URI.create(near.url()).getPort()));
      try (StartedNode again = start("near", settings)) {
        assertThat(again.url()).isEqualTo(near.url());
        Result watched = watch.finish();
        assertThat(watched.out().lines())
            .hasSize(2)
            .last()
            .asString()
            .contains("failed", "home far");
        assertThat(watched.exitCode()).isEqualTo(1);
        events.resume();
        patiently()
            .untilAsserted(
                () ->
                    assertThat(seen)
                        .filteredOn(event -> event.job() != null)
                        .extracting(event -> event.job().state())
                        .containsExactly(JobState.QUEUED, JobState.RUNNING, JobState.FAILED));
      }
    }
  }

  @Test
  void bridgeGivesPagesToATokenAlone() throws Exception {
    try (StartedNode node = start("home", "")) {
      node.verb("run", "--id", "j", "--estimate", "1h", "true").succeeded();

      assertThat(overTheBridge(node, StartedNode.TOKEN).get().events())
          .extracting(event -> event.job().state())
          .containsExactly(JobState.QUEUED, JobState.RUNNING, JobState.SUCCEEDED);
      assertThatThrownBy(() -> overTheBridge(node, "wrong").get()).hasMessageContaining("token");
    }
  }

  private CompletableFuture<EventPage> overTheBridge(StartedNode node, String token) {
    NodeUrl url = NodeUrl.parse(node.url());
    int port =
        new NodeApi(new Endpoint(url, StartedNode.TOKEN, null))
            .read("/v1/node", NodeInfo.class)
            .bridgePort();
    Duration patience = Duration.ofMinutes(1);
    BridgeClient<EventPage> bridge =
        new BridgeClient<>(
            vertx,
            new Endpoint(url, token, null),
            patience,
            EventPage.class,
            EdgewiseException::new);
    return bridge
        .connect(Future.succeededFuture(port))
        .send(bridge.frame(Addresses.EVENTS, Map.of("since", "1h"), null), patience);
  }

  @Test
  void watchKeepsToItsOwnJobAndEndsWithATaskThatNeverGotItsTurn() throws Exception {
    try (StartedNode far = start("far", "")) {
      Matcher address = Pattern.compile("--join ([\\d.:]+)").matcher(far.running().err());
      assertThat(address.find()).isTrue();
      try (StartedNode near = start("near", "slots: 0\njoin: ['" + address.group(1) + "']")) {
        patiently().until(() -> near.verb("run", "true").exitCode() == 0);
        near.verb("submit", "--id", "w", "--array", "0-999", "--require", "x=y", "true")
            .succeeded();
        Running watch =
            edgewise.startProgram(
                Map.of("EDGEWISE_URL", near.url(), "EDGEWISE_TOKEN", StartedNode.TOKEN),
                List.of(edgewise.launcher.toString(), "watch", "w.900"));
        patiently().until(() -> watch.out().contains("queued"));
        far.verb("run", "--id", "w.900", "true").succeeded();
        near.verb("cancel", "w").succeeded();

        Result watched = watch.finish();
        assertThat(watched.exitCode()).isOne();
        assertThat(watched.out())
            .contains("its array ended before its turn came")
            .doesNotContain("succeeded");
      }
    }
  }
}
