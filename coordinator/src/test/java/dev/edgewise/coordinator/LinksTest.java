package dev.edgewise.coordinator;

import static dev.edgewise.coordinator.TestFleet.assertRunsOn;
import static dev.edgewise.node.server.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.server.TestNode;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** How work crosses between sites. */
@Timeout(240)
class LinksTest {
  @TempDir Path home;

  @Test
  void sitesBehindNatMeetThroughARelayAndNeighboursFindEachOther() {
    try (TestFleet fleet = new TestFleet(home)) {
      TestNode north =
          fleet.join("north-1", "north", "outboundOnly: true", "emulatedLinkDelay: 20ms");
      TestNode neighbour = fleet.join("north-2", "north", "outboundOnly: true");
      TestNode south = fleet.join("south-1", "south", "outboundOnly: true");
      south.awaitUp(4);

      assertThat(north.node.linkAddress()).isNull();
      assertRunsOn(north, "south-1");
      Job there = south.submit(JobSpec.handler("edgewise.echo").require("node", "north-1"));
      JsonNode quote = south.get("/v1/jobs/" + there.id() + "/explain").json().at("/quotes/0");
      assertThat(Durations.parse(quote.get("upload").asText()))
          .isGreaterThanOrEqualTo(Duration.ofMillis(10));

      fleet.coordinator.close();
      south.awaitUp(1);
      assertRunsOn(neighbour, "north-1");
      assertRunsOn(south, "south-1");
    }
  }

  @Test
  void aNodeWithASmallSampleQuotesOneOtherSiteYetFindsEveryNode() {
    try (TestFleet fleet = new TestFleet(home)) {
      String sampler = "peers: {near: 0, sampled: 1}";
      List<String> others = List.of("east", "south", "west");
      others.forEach(name -> fleet.join(name, name, sampler));
      TestNode north = fleet.join("north", "north", sampler);
      fleet.coordinator.awaitUp(5);

      eventually(
          () -> {
            Job own = north.submit(JobSpec.handler("edgewise.echo").require("node", "north"));
            JsonNode asked = north.get("/v1/jobs/" + own.id() + "/explain").json().get("excluded");
            assertThat(asked.findValuesAsText("node")).contains("hub").hasSize(2);
          });
      others.forEach(name -> assertRunsOn(north, name));
    }
  }

  @Tag("slow")
  @Test
  void sitesGoOnWithoutTheCoordinatorWhichRestartsKnowingAll() {
    try (TestFleet fleet = new TestFleet(home)) {
      TestNode open = fleet.join("open", "north");
      TestNode hidden = fleet.join("hidden", "south", "outboundOnly: true");
      String token =
          fleet.coordinator.post("/v1/tokens", "{\"role\": \"read\"}").json().get("token").asText();
      String unused = fleet.invite("west");
      eventually(
          () -> assertThat(hidden.get("/v1/fleet").text()).contains(open.node.linkAddress()));
      eventually(
          () -> assertThat(open.send("GET", "/v1/nodes", "", token).status()).isEqualTo(200));
      hidden.finished(
          hidden.submit(JobSpec.command("true").id("remembered").require("node", "hidden")).id());
      eventually(
          () ->
              assertThat(home.resolve("nodes/hub/last-seen/hidden.json"))
                  .content()
                  .contains("remembered", "succeeded"));

      hidden.awaitUp(3);
      open.submit(JobSpec.command("echo", "at last").id("followed").require("gpu", "t4"));
      Iterator<String> followed = hidden.stream("/v1/jobs/followed/logs?follow=true");

      fleet.coordinator.close();
      open.close();
      TestNode reopened = fleet.start("open", "labels: {gpu: t4}");
      assertThat(followed).toIterable().containsExactly("at last");
      assertRunsOn(reopened, "hidden");
      assertRunsOn(hidden, "open");
      assertThat(reopened.send("GET", "/v1/nodes", "", token).status()).isEqualTo(200);

      hidden.close();
      fleet.startCoordinator();
      JsonNode view = fleet.coordinator.get("/v1/jobs?home=hidden").json();
      assertThat(view.get("items").findValuesAsText("id")).contains("remembered");
      assertThat(view.get("unreachable")).extracting(JsonNode::asText).containsExactly("hidden");
      assertRunsOn(fleet.start("late", unused), "open");
    }
  }

  @Tag("slow")
  @Test
  void slowForwardedPortWorksAndAClosedOneTurnsHealthBad() throws IOException {
    Vertx vertx = Vertx.vertx();
    try (TestFleet fleet = new TestFleet(home)) {
      AtomicInteger target = new AtomicInteger();
      AtomicInteger forwarded = new AtomicInteger();
      NetClient onward = vertx.createNetClient();
      NetServer forwarder =
          vertx
              .createNetServer()
              .connectHandler(
                  outside -> {
                    outside.pause();
                    onward
                        .connect(target.get(), "127.0.0.1")
                        .onFailure(refused -> outside.close())
                        .onSuccess(
                            inside -> {
                              forwarded.incrementAndGet();
                              // About 1 Mbit/s toward the node.
                              outside
                                  .handler(
                                      bytes -> {
                                        outside.pause();
                                        inside.write(bytes);
                                        vertx.setTimer(
                                            1 + bytes.length() / 125, due -> outside.resume());
                                      })
                                  .closeHandler(closed -> inside.close())
                                  .resume();
                              inside.pipeTo(outside);
                            });
                  })
              .listen(0, "127.0.0.1")
              .await();
      String advertised = "127.0.0.1:" + forwarder.actualPort();
      try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        target.set(free.getLocalPort());
      }
      TestNode behind =
          fleet.join(
              "behind", "north", "linkPort: " + target.get(), "advertise: '" + advertised + "'");
      TestNode other = fleet.join("other", "south", "outboundOnly: true");

      assertRunsOn(other, "behind");
      assertRunsOn(behind, "other");
      assertThat(behind.get("/healthz").status()).isEqualTo(200);

      // With no relay left, this takes longer to cross than a peer may stay silent.
      eventually(() -> assertThat(forwarded).hasValueGreaterThanOrEqualTo(2));
      fleet.coordinator.close();
      other.submit(
          JobSpec.handler("edgewise.echo")
              .payload("x".repeat(1_000_000))
              .id("large")
              .require("node", "behind"));
      assertThat(other.finished("large").state()).isEqualTo(JobState.SUCCEEDED);
      fleet.startCoordinator();

      forwarder.close().await();
      eventually(() -> assertThat(behind.get("/healthz").status()).isEqualTo(503));
      eventually(
          () -> assertThat(behind.get("/healthz").text()).contains(advertised, "'advertise'"));
    } finally {
      vertx.close().await();
    }
  }
}
