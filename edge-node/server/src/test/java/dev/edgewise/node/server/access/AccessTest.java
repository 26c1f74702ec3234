package dev.edgewise.node.server.access;

import static dev.edgewise.node.server.TestNode.TOKEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.client.Trust;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.server.TestNode;
import dev.edgewise.node.transport.fleet.TokenGrant;
import dev.edgewise.node.transport.trust.Crypto;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Roles, tenants, rates and TLS on a node that is in no fleet. */
@Timeout(180)
class AccessTest {
  private static final String JOB = "{\"id\": \"j\", \"command\": [\"echo\", \"%s\"]}";

  @TempDir Path home;

  private static String token(TestNode node, String role, String tenant) {
    return node.post("/v1/tokens", "{\"role\": \"%s\", \"tenant\": \"%s\"}".formatted(role, tenant))
        .json()
        .get("token")
        .asText();
  }

  @Test
  void rolesAndTenantsLimitATokenUntilItIsRevoked() throws IOException {
    String lab;
    try (TestNode node = TestNode.start(home, "solo")) {
      lab = token(node, "submit", "lab");
      String shop = token(node, "submit", "shop");
      String viewer = token(node, "read", "lab");

      assertThat(node.send("POST", "/v1/jobs", JOB.formatted("of the lab"), lab).status())
          .isEqualTo(202);
      assertThat(node.send("GET", "/v1/jobs/j/logs?follow=true", "", viewer).text())
          .isEqualTo("of the lab\n");
      assertThat(List.of("/v1/jobs/j", "/v1/jobs/j/logs", "/v1/jobs/j/explain"))
          .allSatisfy(
              path -> {
                assertThat(node.send("GET", path, "", shop).status()).isEqualTo(404);
                assertThat(node.send("GET", path + "?tenant=lab", "", shop).status())
                    .isEqualTo(403);
                assertThat(node.get(path + "?tenant=lab").status()).isEqualTo(200);
              });
      assertThat(node.send("GET", "/v1/jobs", "", shop).json().get("items")).isEmpty();
      assertThat(node.send("GET", "/v1/instance", "", shop).json().get("jobs")).isEmpty();
      assertThat(
              Stream.of(lab, shop)
                  .map(
                      token -> node.send("GET", "/v1/ratio", "", token).json().get("jobs").asInt()))
          .containsExactly(1, 0);
      assertThat(
              Stream.of(lab, shop)
                  .map(
                      token ->
                          node.send("GET", "/v1/activity", "", token)
                              .json()
                              .findValuesAsText("id")))
          .containsExactly(List.of("j"), List.of());
      assertThat(node.send("POST", "/v1/jobs", JOB.formatted("of the shop"), shop).status())
          .isEqualTo(202);
      assertThat(node.get("/v1/jobs").json().findValuesAsText("tenant"))
          .containsExactly("shop", "lab");

      assertThat(node.send("POST", "/v1/jobs", JOB.formatted(""), viewer).detail())
          .contains("role submit");
      assertThat(node.send("DELETE", "/v1/jobs/j", "", viewer).status()).isEqualTo(403);
      assertThat(node.send("POST", "/v1/tokens", "{\"role\": \"admin\"}", lab).status())
          .isEqualTo(403);
      assertThat(node.send("POST", "/v1/nodes/solo/drain", "", lab).status()).isEqualTo(403);
    }
    assertThat(Files.readString(home.resolve("nodes/solo/fleet/tokens.json"))).doesNotContain(lab);

    try (TestNode node = TestNode.start(home, "solo")) {
      assertThat(node.send("GET", "/v1/jobs/j", "", lab).status()).isEqualTo(200);
      node.send(
          "DELETE",
          "/v1/tokens/" + node.get("/v1/tokens").json().at("/items/0/id").asText(),
          "",
          TOKEN);
      assertThat(node.send("GET", "/v1/jobs/j", "", lab).status()).isEqualTo(401);
    }
  }

  @Test
  void rateIsLimitedPerTokenAndNeverStopsACancel() {
    SimFleet time = new SimFleet(1);
    Tokens tokens = new Tokens("admin", 10, time.start("clock").loop());
    tokens.accept(
        List.of(
            new TokenGrant(
                Crypto.digest("other"),
                new Admin.TokenInfo("id", Admin.Role.READ, "lab", null, Instant.EPOCH))));
    IntStream.range(0, 10)
        .forEach(i -> tokens.authorize("Bearer admin", Action.SUBMIT, Caller.Channel.BUS));

    assertThatThrownBy(() -> tokens.authorize("Bearer admin", Action.SUBMIT, Caller.Channel.BUS))
        .isInstanceOfSatisfying(
            EdgewiseException.class, refusal -> assertThat(refusal.status()).isEqualTo(429))
        .hasMessageContaining("limits.requestsPerSecond");
    assertThat(tokens.authorize("Bearer admin", Action.CANCEL, Caller.Channel.BUS).role())
        .isEqualTo(Admin.Role.ADMIN);
    assertThat(tokens.authorize("Bearer other", Action.READ, Caller.Channel.BUS).tenant())
        .isEqualTo("lab");
    time.time.runFor(Duration.ofMillis(150));
    assertThat(tokens.authorize("Bearer admin", Action.SUBMIT, Caller.Channel.BUS).tenant())
        .isEqualTo("default");
  }

  @Test
  void httpsAndTheBridgeAreTrustedThroughCaPem() throws Exception {
    try (TestNode node = TestNode.start(home, "solo", "https: true")) {
      String authority = Files.readString(home.resolve("nodes/solo/ca.pem"));
      SSLContext tls = SSLContext.getInstance("TLS");
      tls.init(null, Trust.of(authority).getTrustManagers(), null);
      HttpRequest health = HttpRequest.newBuilder(URI.create(node.node.url() + "/healthz")).build();

      assertThat(node.node.url()).startsWith("https://127.0.0.1:");
      assertThat(
              HttpClient.newBuilder()
                  .sslContext(tls)
                  .build()
                  .send(health, HttpResponse.BodyHandlers.ofString())
                  .statusCode())
          .isEqualTo(200);
      assertThatThrownBy(
              () -> HttpClient.newHttpClient().send(health, HttpResponse.BodyHandlers.ofString()))
          .isInstanceOf(SSLException.class);
      EdgewiseClient client =
          EdgewiseClient.connect(node.node.vertx(), node.node.url(), TOKEN, authority).await();
      assertThat(client.submit(JobSpec.handler("edgewise.echo").build()).await().home())
          .isEqualTo("solo");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"0.0.0.0", "203.0.113.7"})
  void hazelcastIsNeverBoundToAPublicOrEveryInterface(String address) {
    assertThatThrownBy(
            () -> TestNode.config(home, "solo", "clusterBind: " + address).clusterAddress())
        .hasMessageContaining("private interface");
  }
}
