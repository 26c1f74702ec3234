package dev.edgewise.cli.compatibility;

import static dev.edgewise.cli.compatibility.Json.assertKeeps;
import static dev.edgewise.cli.compatibility.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A coordinator's spending, leases and VM models, written by the release and opened by this build.
 */
class CloudDataIT extends AgainstRelease {
  // The commands only leave files, and the test starts the machines. A long start-up keeps an idle
  // machine from being released.
  private static final String SETTINGS =
      """
      slots: 0
      cloud:
        exchangeRate: 1s
        budget: 10
        budgets: {lab: 50}
        tiers:
        - name: rented
          cap: 3
          lease: 1h
          joinWithin: 20m
          up: [sh, -c, 'echo $EDGEWISE_INVITATION >>"$0/up-$EDGEWISE_TENANT"', '%1$s']
          down: [sh, -c, 'echo $EDGEWISE_MACHINE >>"$0/down"', '%1$s']
          machines: [{name: small, price: 0.6, startup: 10m}]
      consolidation:
        hosts: [{name: rack, cpus: 16}]
      """;
  private static final String JOB = "{id: %s, command: [echo, rented], requires: {tier: rented}}";

  @ParameterizedTest
  @EnumSource(names = {"STOP", "KILL"})
  void opensWhole(Ending ending) throws Exception {
    Node hub = rig.coordinator("hub", SETTINGS.formatted(scratch)).start(rig.released);
    reportVm(hub);
    // A crash may lose the last seconds of learning, and a stop does not.
    hub.stop();
    hub.start(rig.released);
    Answers answers = new Answers(hub.api);
    assertThat(answers.note("/v1/models/vm.db", "parameters").path("samples").asInt()).isPositive();
    answers.note("/v1/models/consolidation");

    Api lab =
        hub.api.as(
            hub.api.post("/v1/tokens", "{role: submit, tenant: lab}").required("token").asText());
    lab.submit("{id: done, command: [echo, rented], tune: {tier: rented, deadline: 1h}}");
    Node joined = machineOf("lab").start(rig.released);
    JsonNode done = lab.await("done", "succeeded");
    String machine = done.required("node").asText();
    hub.api.submit(JOB.formatted("waiting"));
    Node booting = machineOf("default");
    JsonNode spend = answers.note("/v1/spend?days=2", "state", "leftToday", "paidUntil");
    List<Instant> leaseEnds = leaseEnds(hub);
    assertThat(spend.required("machines")).hasSize(2);
    assertThat(spend.findValues("cost")).hasSize(2).allMatch(cost -> cost.asDouble() > 0);

    ending.end(rig, hub);
    ending.end(rig, joined);
    hub.start(rig.current);

    answers.assertKept();
    // Leases move from the wall clock to another, and the two are not read at the same instant.
    assertThat(leaseEnds(hub))
        .zipSatisfy(
            leaseEnds,
            (now, before) -> assertThat(now).isCloseTo(before, within(Duration.ofSeconds(5))));
    assertBudgetsCountTheCharges(hub.api);
    assertKeeps("the job", done, lab.job("done"));
    // Its machine is down, so this is the copy at its home.
    assertThat(lab.text("/v1/jobs/done/logs")).isEqualTo("rented\n");

    booting.launch(rig.current);
    joined.start(rig.current);
    hub.api.await("waiting", "succeeded");
    eventually(() -> assertThat(hub.api.nodesUp()).contains(machine));
    lab.submit(JOB.formatted("again"));
    assertThat(lab.await("again", "succeeded").path("node").asText()).isEqualTo(machine);
    assertThat(Files.readAllLines(scratch.resolve("up-lab"))).hasSize(1);
    assertThat(Files.readAllLines(scratch.resolve("up-default"))).hasSize(1);
    assertThat(scratch.resolve("down")).doesNotExist();

    double prepaid = spent(lab);
    hub.api.post("/v1/nodes/" + machine + "/drain", "");
    eventually(() -> assertThat(scratch.resolve("down")).hasContent(machine));
    eventually(
        () -> assertThat(spent(lab)).as("after the refund").isPositive().isLessThan(prepaid));
  }

  private static void reportVm(Node hub) throws Exception {
    Instant now = Instant.now();
    for (int slotsAgo = 5; slotsAgo >= 0; slotsAgo--) {
      hub.api.post(
          "/v1/consolidation/samples",
          "{host: rack, at: '%s', vms: [{name: db, cpus: 4, utilisation: 0.%d}]}"
              .formatted(now.minus(Duration.ofMinutes(5L * slotsAgo)), slotsAgo + 1));
    }
  }

  /** Waits for {@code up}, and describes the node that it would boot. */
  private Node machineOf(String tenant) throws IOException {
    Path up = scratch.resolve("up-" + tenant);
    eventually(() -> assertThat(up).content(UTF_8).endsWith("\n"));
    Node node = rig.node("machine-of-" + tenant, "slots: 1", "outboundOnly: true");
    node.variables.put("EDGEWISE_INVITATION", Files.readString(up).strip());
    return node;
  }

  private static void assertBudgetsCountTheCharges(Api admin) throws Exception {
    // One answer for today alone, so that midnight cannot fall between the two figures.
    JsonNode today = admin.get("/v1/spend?days=1&tenant=lab");
    assertThat(today.at("/budgets/0/daily").asDouble()).isEqualTo(50);
    assertThat(today.at("/budgets/0/leftToday").asDouble())
        .isCloseTo(50 - today.at("/charges/0/cost").asDouble(), within(1e-6));
  }

  private static List<Instant> leaseEnds(Node hub) throws Exception {
    return hub.api.get("/v1/spend").findValuesAsText("paidUntil").stream()
        .map(Instant::parse)
        .toList();
  }

  private static double spent(Api tenant) throws Exception {
    return tenant.get("/v1/spend?days=2").findValues("cost").stream()
        .mapToDouble(JsonNode::asDouble)
        .sum();
  }
}
