package dev.edgewise.coordinator;

import static dev.edgewise.node.server.TestNode.TOKEN;
import static dev.edgewise.node.server.TestNode.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.AuditEntry;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.server.TestNode;
import dev.edgewise.node.transport.trust.Crypto;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Secrets and the audit trail through the routes of a real fleet. */
@Timeout(240)
class SecretsAndAuditTest {
  private static final String VALUE = "-----BEGIN KEY-----\nhunter2 \"{%s\\\n-----END KEY-----\n";
  private static final String JOB =
      """
      {"id": "%s", "command": ["sh", "-c", "printf %%s \\"$KEY\\" | sha256sum"],
       "secrets": {"KEY": "key"}, "requires": {"node": "north"}}
      """;

  @TempDir static Path home;
  private static TestFleet fleet;
  private static TestNode hub;
  private static TestNode north;

  @BeforeAll
  static void start() {
    fleet = new TestFleet(home);
    hub = fleet.coordinator;
    north = fleet.join("north", "north");
    hub.awaitUp(2);
    north.awaitUp(2);
  }

  @AfterAll
  static void stop() {
    fleet.close();
  }

  @Test
  void valueReachesTheJobAndNoAnswerOrFile() {
    String token = token("submit", "lab");
    assertThat(hub.send("POST", "/v1/jobs", JOB.formatted("early"), token).detail())
        .contains("has no secret 'key'");

    assertThat(hub.send("PUT", "/v1/secrets/key", VALUE, token).status()).isEqualTo(200);
    Job job = hub.send("POST", "/v1/jobs?wait=60s", JOB.formatted("uses"), token).job();

    assertThat(job.state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(hub.get("/v1/jobs/uses/logs?tenant=lab").text()).startsWith(Crypto.digest(VALUE));
    for (String route :
        List.of(
            "jobs", "jobs/uses/explain?tenant=lab", "secrets", "audit", "instance", "activity")) {
      assertThat(north.get("/v1/" + route))
          .returns(200, TestNode.Answer::status)
          .satisfies(answer -> assertThat(answer.text()).doesNotContain("hunter2"));
    }
    assertThat(hub.get("/v1/secrets/key").status()).isEqualTo(405);
    assertThat(journalFiles())
        .contains(home.resolve("nodes/hub/journal.db"), home.resolve("nodes/north/journal.db"))
        .allSatisfy(
            file ->
                assertThat(new String(Files.readAllBytes(file), UTF_8)).doesNotContain("hunter2"));
  }

  /** Lists by name alone. A walk would fail if a running node removed any file meanwhile. */
  private static List<Path> journalFiles() {
    return Stream.of(home.resolve("nodes").toFile().listFiles(File::isDirectory))
        .flatMap(data -> Stream.of(data.listFiles((parent, name) -> name.startsWith("journal."))))
        .map(File::toPath)
        .toList();
  }

  @Test
  void tokensAreHeldToTheirRoleAndTenant() {
    String reader = token("read", "shop");
    String writer = token("submit", "shop");
    north.send("PUT", "/v1/secrets/theirs?tenant=bank", "x", TOKEN);

    assertThat(north.send("PUT", "/v1/secrets/own", "x", writer).status()).isEqualTo(200);
    assertThat(north.send("PUT", "/v1/secrets/own", "x\0", writer).status()).isEqualTo(400);
    assertThat(north.send("PUT", "/v1/secrets/own", "x", reader).status()).isEqualTo(403);
    assertThat(north.send("DELETE", "/v1/secrets/own", "", reader).status()).isEqualTo(403);
    assertThat(north.send("DELETE", "/v1/secrets/theirs", "", writer).status()).isEqualTo(404);
    assertThat(north.send("DELETE", "/v1/secrets/theirs?tenant=bank", "", writer).status())
        .isEqualTo(403);
    assertThat(hub.send("GET", "/v1/secrets", "", reader).json().findValuesAsText("name"))
        .containsExactly("own");
    assertThat(hub.send("GET", "/v1/audit?tenant=bank", "", reader).status()).isEqualTo(403);
    assertThat(entries(hub.send("GET", "/v1/audit", "", reader)))
        .extracting(AuditEntry::action, AuditEntry::tenant)
        .containsExactly(
            tuple("secret.put", "shop"),
            tuple("token.create", "shop"),
            tuple("token.create", "shop"));
  }

  @Test
  void trailSaysWhoDidWhatAtWhichNodeAndOnlyOnce() {
    String token = token("submit", "farm");
    String id = Crypto.digest(token).substring(0, 12);
    String job = "{\"id\": \"idle\", \"command\": [\"true\"], \"requires\": {\"no\": \"node\"}}";
    for (int times = 0; times < 2; times++) {
      north.send("POST", "/v1/jobs", job, token).job();
      hub.send("DELETE", "/v1/jobs/idle?tenant=farm", "", TOKEN).job();
    }
    north.send(
        "POST",
        "/v1/batches",
        "{\"job\": {\"id\": \"b\", \"command\": [\"true\"]}, \"units\": 1}",
        token);
    hub.send("DELETE", "/v1/tokens/" + id, "", TOKEN);

    List<AuditEntry> trail = entries(north.get("/v1/audit?tenant=farm&since=1h"));

    assertThat(trail)
        .extracting(
            AuditEntry::action, AuditEntry::target, AuditEntry::node, each -> each.by().token())
        .containsExactlyInAnyOrder(
            tuple("token.revoke", id, "hub", "node"),
            tuple("job.submit", "b.0", "north", id),
            tuple("job.cancel", "idle", "hub", "node"),
            tuple("job.submit", "idle", "north", id),
            tuple("token.create", id, "hub", "node"));
    assertThat(trail)
        .extracting(AuditEntry::by)
        .contains(
            new AuditEntry.Actor(id, "for farm", Admin.Role.SUBMIT, "farm", "http", "127.0.0.1"));
    String next = hub.get("/v1/audit?tenant=farm&limit=2").json().get("next").asText();
    assertThat(entries(hub.get("/v1/audit?tenant=farm&cursor=" + next)))
        .isEqualTo(trail.subList(2, 5));
    assertThat(hub.get("/v1/audit?action=tok").detail()).contains("token.create");
  }

  @Test
  void drainedNodeLeavesItsSecretsAndItsTrailBehind() {
    TestNode leaver = fleet.join("leaver", "south");
    leaver.awaitUp(3);
    leaver.send("PUT", "/v1/secrets/key", VALUE, TOKEN);
    leaver.send("PUT", "/v1/node/policy", "{\"policy\": \"nearest\"}", TOKEN);

    eventually(
        () ->
            assertThat(leaver.post("/v1/nodes/leaver/drain", "").json().get("done").asBoolean())
                .isTrue());
    leaver.close();
    hub.send("DELETE", "/v1/fleet/nodes/leaver", "", TOKEN);

    north.post("/v1/jobs?wait=60s", JOB.formatted("after")).job();
    assertThat(north.get("/v1/jobs/after/logs").text()).startsWith(Crypto.digest(VALUE));
    assertThat(entries(north.get("/v1/audit")))
        .filteredOn(entry -> entry.tenant() == null)
        .extracting(AuditEntry::action, AuditEntry::target)
        .startsWith(
            tuple("node.revoke", "leaver"),
            tuple("node.drain", "leaver"),
            tuple("policy.set", "leaver"),
            tuple("node.invite", "site south"));
  }

  /** Returns a token once every node accepts it. */
  private static String token(String role, String tenant) {
    String wanted = "{\"role\": \"%s\", \"tenant\": \"%2$s\", \"note\": \"for %2$s\"}";
    String token =
        hub.post("/v1/tokens", wanted.formatted(role, tenant)).json().get("token").asText();
    eventually(() -> assertThat(north.send("GET", "/v1/node", "", token).status()).isEqualTo(200));
    return token;
  }

  private static List<AuditEntry> entries(TestNode.Answer page) {
    return List.of(Wire.mapper().convertValue(page.json().get("items"), AuditEntry[].class));
  }
}
