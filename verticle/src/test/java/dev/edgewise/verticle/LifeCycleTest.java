package dev.edgewise.verticle;

import static dev.edgewise.verticle.Deployments.SUBMIT;
import static dev.edgewise.verticle.Deployments.TOKEN;
import static dev.edgewise.verticle.Deployments.awaitNoThreadsBut;
import static dev.edgewise.verticle.Deployments.config;
import static dev.edgewise.verticle.Deployments.deploy;
import static dev.edgewise.verticle.Deployments.eventually;
import static dev.edgewise.verticle.Deployments.freePort;
import static dev.edgewise.verticle.Deployments.http;
import static dev.edgewise.verticle.Deployments.refusal;
import static dev.edgewise.verticle.Deployments.run;
import static dev.edgewise.verticle.Deployments.shout;
import static dev.edgewise.verticle.Deployments.threads;
import static dev.edgewise.verticle.Deployments.verticle;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobCodecs;
import dev.edgewise.api.JobSpec;
import dev.edgewise.coordinator.Coordinator;
import dev.edgewise.node.server.Node;
import dev.edgewise.node.server.config.ConfigLoader;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.ThreadingModel;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.eventbus.ReplyFailure;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
@ExtendWith(VertxExtension.class)
@Timeout(180)
class LifeCycleTest {
  private static final String POOLS_OF_VERTX = "vert.x-(eventloop|acceptor|internal-blocking).*";

  @TempDir Path directory;

  @Test
  void itIsDeployedAgainOnTheSamePortWithItsJobs(Vertx vertx) throws IOException {
    Map<Object, Object> properties = Map.copyOf(System.getProperties());
    Set<Thread> before = threads();
    EdgewiseVerticle node = verticle();
    JsonObject config = config(directory, "north").put("httpPort", freePort());
    String first = deploy(vertx, node, config).await();
    run(vertx, shout("kept").put("id", "a")).await();
    JsonObject slow = JsonObject.of("command", JsonArray.of("sleep", "600"), "timeout", "100ms");
    assertThat(run(vertx, slow).await().getString("state")).isEqualTo("timed-out");
    vertx.undeploy(first).await();
    awaitNoThreadsBut(before, POOLS_OF_VERTX);

    String second =
        vertx
            .deployVerticle(
                node,
                new DeploymentOptions().setConfig(config).setThreadingModel(ThreadingModel.WORKER))
            .await();

    assertThat(http(vertx, HttpMethod.GET, node.url() + "/v1/jobs/a", null).getString("result"))
        .isEqualTo("KEPT");
    assertThat(run(vertx, shout("new")).await().getString("result")).isEqualTo("NEW");
    vertx.undeploy(second).await();
    // JNA and the JDK note what they have loaded.
    assertThat(System.getProperties().stringPropertyNames())
        .filteredOn(name -> !properties.containsKey(name))
        .allMatch(name -> name.matches("(jna|jnidispatch|user.timezone).*"));
  }

  @Test
  void aFailedStartLeavesNothingBehind(Vertx vertx) {
    int taken =
        vertx
            .createHttpServer()
            .requestHandler(request -> request.response().end())
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
    Set<Thread> before = threads();

    assertThatThrownBy(deploy(vertx, verticle(), config(directory, "north").put("slotz", 1))::await)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("slotz");
    assertThatThrownBy(
            deploy(vertx, verticle().handler(new Deployments.Shout()), config(directory, "north"))
                ::await)
        .hasMessageContaining("two handlers are named 'shout'");
    assertThatThrownBy(
            deploy(vertx, verticle(), config(directory, "north").put("httpPort", taken))::await)
        .hasMessageContaining("cannot listen on 127.0.0.1:" + taken);

    assertThatThrownBy(
            deploy(vertx, verticle(), config(directory, "north").put("busPort", taken))::await)
        .hasMessageContaining("busPort");

    awaitNoThreadsBut(before, POOLS_OF_VERTX);
    assertThat(refusal(run(vertx, shout("a"))).failureType()).isEqualTo(ReplyFailure.NO_HANDLERS);
    vertx.undeploy(deploy(vertx, verticle(), config(directory, "north")).await()).await();
  }

  @Test
  void aPortOfTheApplicationsOwnIsNotShared(Vertx vertx) throws IOException {
    int port = freePort();
    vertx
        .createHttpServer()
        .requestHandler(request -> request.response().end())
        .listen(port, "127.0.0.1")
        .await();

    assertThatThrownBy(
            deploy(vertx, verticle(), config(directory, "north").put("httpPort", port))::await)
        .hasMessageContaining("httpPort");
  }

  @Test
  void closingVertxStopsTheNodeAlsoWhileItStarts() {
    Set<Thread> before = threads();
    Vertx interrupted = Vertx.vertx();
    deploy(interrupted, verticle(), config(directory, "north"));
    eventually(() -> assertThat(directory.resolve("north")).exists());
    interrupted.close().await();
    awaitNoThreadsBut(before, "");

    Vertx vertx = Vertx.vertx();
    deploy(vertx, verticle(), config(directory, "north")).await();
    run(vertx, shout("a")).await();
    run(vertx, JsonObject.of("command", JsonArray.of("true"))).await();
    vertx.close().await();

    awaitNoThreadsBut(before, "");
  }

  @Test
  void nodesOfTwoApplicationsFormASite(Vertx north) throws IOException {
    Vertx south = Vertx.vertx();
    int port = freePort();
    try {
      String first =
          deploy(
                  north,
                  new EdgewiseVerticle().adminToken(TOKEN),
                  config(directory, "north").put("clusterPort", port))
              .await();
      deploy(
              south,
              verticle(),
              config(directory, "south").put("join", JsonArray.of("127.0.0.1:" + port)))
          .await();

      Job job = Job.fromJson(run(north, shout("far")).await());

      assertThat(job.node()).isEqualTo("south");
      assertThat(job.result().asText()).isEqualTo("FAR");
      north.undeploy(first).await();
    } finally {
      south.close().await();
    }
  }

  @Test
  void itJoinsAFleetAndLeavesNoThreadOfItsLinks(Vertx vertx) {
    Set<Thread> before = threads();
    JsonObject hubConfig = config(directory, "hub").put("site", "town").put("linkPort", 0);
    try (Node hub =
        Coordinator.start(
            ConfigLoader.loadJson(hubConfig.toBuffer().getBytes(), Map.of()), TOKEN)) {
      String invitation =
          http(vertx, HttpMethod.POST, hub.url() + "/v1/fleet/invitations", "{\"site\": \"field\"}")
              .getString("invitation");
      String deployment =
          deploy(vertx, verticle(), config(directory, "north").put("invitation", invitation))
              .await();

      JsonObject job =
          http(vertx, HttpMethod.POST, hub.url() + "/v1/jobs?wait=60s", shout("far").encode());

      assertThat(job.getString("node")).isEqualTo("north");
      assertThat(job.getString("result")).isEqualTo("FAR");
      vertx.undeploy(deployment).await();
    }
    awaitNoThreadsBut(before, POOLS_OF_VERTX);
  }

  @Test
  void anotherMemberOfTheApplicationsClusterCannotSubmit() throws IOException {
    int port = freePort();
    Vertx host = clustered(port, port);
    Vertx other = clustered(freePort(), port);
    try {
      deploy(host, verticle(), config(directory, "north")).await();
      JobCodecs.register(other.eventBus());
      host.eventBus()
          .<JobSpec>consumer(
              "app.run", asked -> run(host, (Object) asked.body()).onSuccess(asked::reply))
          .completion()
          .await();

      assertThat(refusal(run(other, shout("a"))).failureType()).isEqualTo(ReplyFailure.NO_HANDLERS);

      // A consumer of the application's draws such messages to this member, and gets them all.
      var decoy = host.eventBus().consumer(SUBMIT, asked -> asked.fail(418, "not the node"));
      decoy.completion().await();
      eventually(() -> assertThat(refusal(run(other, shout("a"))).failureCode()).isEqualTo(418));
      for (int i = 0; i < 4; i++) {
        assertThat(refusal(run(other, shout("a"))).failureCode()).isEqualTo(418);
      }
      decoy.unregister().await();

      JobSpec spec = JobSpec.handler("shout").payload("wire").build();
      assertThat(other.eventBus().<Job>request("app.run", spec).await().body().result().asText())
          .isEqualTo("WIRE");
    } finally {
      other.close().await();
      host.close().await();
    }
  }

  private static Vertx clustered(int port, int firstPort) {
    Config config = new Config().setClusterName("application-" + firstPort);
    config.setProperty("hazelcast.phone.home.enabled", "false");
    config.setProperty("hazelcast.socket.bind.any", "false");
    config.setProperty("hazelcast.wait.seconds.before.join", "0");
    config.setProperty("hazelcast.local.localAddress", "127.0.0.1");
    config
        .getNetworkConfig()
        .setPort(port)
        .setPortAutoIncrement(false)
        .getInterfaces()
        .setEnabled(true)
        .addInterface("127.0.0.1");
    JoinConfig join = config.getNetworkConfig().getJoin();
    join.getMulticastConfig().setEnabled(false);
    join.getAutoDetectionConfig().setEnabled(false);
    join.getTcpIpConfig().setEnabled(true).addMember("127.0.0.1:" + firstPort);
    VertxOptions options = new VertxOptions();
    options.getEventBusOptions().setHost("127.0.0.1").setClusterPublicHost("127.0.0.1");
    return Vertx.builder()
        .with(options)
        .withClusterManager(new HazelcastClusterManager(config))
        .buildClustered()
        .await();
  }
}
