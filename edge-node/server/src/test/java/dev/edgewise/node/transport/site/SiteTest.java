package dev.edgewise.node.transport.site;

import static dev.edgewise.api.JobSpec.command;
import static dev.edgewise.node.server.TestNode.TOKEN;
import static dev.edgewise.node.server.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.core.worker.AttemptTimeline;
import dev.edgewise.node.server.TestNode;
import dev.edgewise.node.server.service.Activity;
import dev.edgewise.node.support.StartupException;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Real nodes that form a site through Hazelcast and the clustered event bus. */
@Timeout(180)
class SiteTest {
  @TempDir static Path home;
  private static TestNode a;
  private static TestNode b;

  @BeforeAll
  static void start() {
    a = TestNode.start(home, "a");
    b = TestNode.start(home, "b", a.joinSetting(), "labels: {camera: front}", "speed: 2");
    a.awaitUp(2);
    b.awaitUp(2);
  }

  @AfterAll
  static void stop() {
    b.close();
    a.close();
  }

  @Test
  void jobRunsAwayFromHomeAndAnyNodeAnswersForIt() {
    a.submit(
        command("sh", "-c", "echo on $EDGEWISE_NODE; head -c 400000 /dev/zero")
            .id("away")
            .require("camera", "front"));

    assertThat(b.finished("away"))
        .extracting(Job::home, Job::node, Job::state)
        .containsExactly("a", "b", JobState.SUCCEEDED);
    assertThat(a.get("/v1/jobs/away/logs").text()).startsWith("on b\n").hasSize(400_005);
    assertThat(b.get("/v1/jobs/away/explain").json().at("/excluded/0/reason").asText())
        .isEqualTo("lacks the label camera=front");
    assertThat(a.get("/metrics").text()).contains("edgewise_board_age_seconds{peer=\"b\"}");
  }

  @Test
  void cancelIsForwardedToTheHomeAndReachesTheWorker() {
    a.submit(command("sleep", "600").id("doomed").require("node", "b"));
    a.awaitState("doomed", JobState.RUNNING);

    assertThat(b.send("DELETE", "/v1/jobs/doomed", "", TOKEN).job().state())
        .isEqualTo(JobState.CANCELLED);
    eventually(() -> assertThat(b.get("/v1/node").json().get("running").asInt()).isZero());
  }

  @Test
  void clusteredBusAddressNamesTheHome() {
    DeliveryOptions token = new DeliveryOptions().addHeader("authorization", "Bearer " + TOKEN);
    JsonObject job = new JsonObject().put("handler", "edgewise.echo");

    JsonObject accepted =
        a.node
            .vertx()
            .eventBus()
            .<JsonObject>request("edgewise.jobs.submit.b", job, token)
            .await()
            .body();

    assertThat(accepted.getString("home")).isEqualTo("b");
    assertThat(a.finished(accepted.getString("id")).state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void pagesListEveryJobOfEveryHomeOnce() {
    List<String> submitted = new ArrayList<>();
    for (int i = 0; i < 23; i++) {
      JobSpec.Builder job =
          JobSpec.handler(i % 4 == 0 ? "absent" : "edgewise.echo").id("paged-" + i);
      submitted.add(0, (i % 3 == 0 ? a : b).submit(job).id());
    }

    List<String> listed = new ArrayList<>();
    for (String cursor = ""; cursor != null; ) {
      JsonNode page = a.get("/v1/jobs?limit=4" + cursor).json();
      page.get("items").forEach(job -> listed.add(job.get("id").asText()));
      cursor = page.has("next") ? "&cursor=" + page.get("next").asText() : null;
    }

    assertThat(listed).filteredOn(id -> id.startsWith("paged-")).isEqualTo(submitted);
  }

  @Test
  void anyNodeShowsTheActivityOfAll() {
    a.submit(
        JobSpec.handler("edgewise.timed-work")
            .payload(Map.of("work", "50ms"))
            .id("watched")
            .require("node", "a"));
    long ranMs = a.finished("watched").runTime().toMillis();

    Activity activity =
        Wire.mapper().convertValue(b.get("/v1/activity").json().at("/items/0"), Activity.class);

    assertThat(activity.links()).singleElement().matches(Activity.SiteLink::up);
    assertThat(activity.tracks())
        .filteredOn(track -> track.id().equals("watched"))
        .flatMap(AttemptTimeline::turns)
        .singleElement()
        .matches(turn -> Math.abs(turn.fromMsAgo() - turn.toMsAgo() - ranMs) <= 1);
  }

  @Test
  void exportScalesRunTimesByNodeSpeed() {
    a.submit(
        JobSpec.handler("edgewise.timed-work")
            .payload(Map.of("work", "100ms"))
            .id("timed")
            .weight(3));
    Job job = a.finished("timed");

    JsonNode instance = b.get("/v1/instance").json();

    JsonNode exported =
        instance.findParents("processing").stream()
            .filter(each -> each.get("id").asText().endsWith("/timed"))
            .findFirst()
            .orElseThrow();
    assertThat(exported.get("processing").get(job.node()).asLong())
        .isEqualTo(job.runTime().toMillis());
    assertThat(exported.get("processing").get("a").asLong() / 2)
        .isEqualTo(exported.get("processing").get("b").asLong());
    assertThat(instance.get("observedCost").asLong())
        .isGreaterThanOrEqualTo(3 * job.runTime().toMillis());
    assertThat(exported.get("kind").asText()).isEqualTo("edgewise.timed-work");
    assertThat(instance.at("/live/policy"))
        .isEqualTo(b.get("/v1/nodes").json().at("/items/0/policy"));
    assertThat(instance.get("assumes").asText()).contains("did not run");
  }

  @Test
  void secondNodeOfOneNameOrDirectoryIsRefused(@TempDir Path elsewhere) {
    assertThatThrownBy(() -> TestNode.start(elsewhere, "b", a.joinSetting()))
        .isInstanceOf(StartupException.class)
        .hasMessageContaining("already has a node named 'b'");
    assertThatThrownBy(() -> TestNode.start(home, "b"))
        .isInstanceOf(StartupException.class)
        .hasMessageContaining("another node is using");
  }
}
