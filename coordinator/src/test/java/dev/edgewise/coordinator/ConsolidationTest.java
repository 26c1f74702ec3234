package dev.edgewise.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.internal.ConsolidationRun;
import dev.edgewise.api.internal.HostReport;
import dev.edgewise.api.internal.ModelInfo;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.server.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The hypervisor is a script, for which each VM is a file that names its host. */
class ConsolidationTest {
  private static final String SAMPLES = "/v1/consolidation/samples";
  private static final String PLAN = "/v1/consolidation/plan";
  private static final String RUNS = "/v1/consolidation/runs";
  private static final String LOCATE = "locate: [grep, -qx, '{host}', '%s/{vm}'],";

  @TempDir Path directory;

  @Test
  void drainsAHostAndAfterARestartWakesItForRisingDemand() throws IOException {
    try (TestFleet fleet = fleet("echo $2 > $1", "")) {
      TestNode edge = fleet.join("edge", "shop");
      edge.awaitUp(2);
      assertThat(edge.get(PLAN).text()).contains("no report").contains("a, b");
      report(edge, "a", 0.1, "web", "mail");
      report(edge, "b", 0.1, "db");

      JsonNode plan = edge.get(PLAN).json();
      assertThat(plan.get("savedWatts").asDouble()).isEqualTo(200);
      assertThat(directory.resolve("power")).doesNotExist();
      assertThat(outcomes(apply(edge))).containsExactly("migrate db from b to a", "sleep b");
      assertThat(directory.resolve("db")).hasContent("a");
      report(edge, "b", 0);
      assertThat(edge.get(PLAN).json().get("steps")).as("b's last words do not wake it").isEmpty();

      String learned = fleet.coordinator.get("/v1/models/vm.db").text();
      fleet.coordinator.close();
      fleet.startCoordinator();
      TestNode hub = fleet.coordinator;
      assertThat(hub.get("/v1/models/vm.db").text()).contains("\"samples\":1").isEqualTo(learned);
      assertThat(hub.send("DELETE", "/v1/models/consolidation", "", TestNode.TOKEN).status())
          .isEqualTo(200);
      assertThat(hub.get("/v1/models/vm.db").status()).isEqualTo(404);

      report(hub, "a", 0.9, "web", "mail", "db");
      assertThat(outcomes(apply(hub))).hasSize(2).startsWith("wake b");
      assertThat(directory.resolve("power")).hasContent("sleep b\nwake b");
    }
  }

  @Test
  void failedMoveKeepsBothHostsAwakeUntilTheyReport() throws IOException {
    try (TestFleet fleet = fleet("echo no route; exit 7", "")) {
      TestNode hub = fleet.coordinator;
      report(hub, "a", 0.1, "web", "mail");
      report(hub, "b", 0.1, "db");

      assertThat(outcomes(apply(hub)))
          .containsExactly(
              "migrate db from b to a: sh exited with 7: no route; db may be on either host until they report");
      assertThat(hub.get(PLAN).json().get("steps")).isEmpty();

      report(hub, "a", 0.1, "web", "mail", "db");
      report(hub, "b", 0);
      assertThat(outcomes(apply(hub))).containsExactly("sleep b");
    }
  }

  @Test
  void failedMoveIsLocatedAndThePlanRecomputed() throws IOException {
    String script = "[ $1 != db ] && echo $2 > $1 && [ $1 != web ]";
    try (TestFleet fleet = fleet(script, LOCATE.formatted(directory))) {
      TestNode hub = fleet.coordinator;
      report(hub, "a", 0.1, "web", "mail");
      report(hub, "b", 0.1, "db");

      assertThat(outcomes(apply(hub)))
          .containsExactly(
              "migrate db from b to a: sh exited with 1; db is still on b",
              "migrate mail from a to b",
              "migrate web from a to b: sh exited with 1; web is on b all the same",
              "sleep a");
    }
  }

  @Test
  void badReadingsAreCountedAndTheirVmsStayPut() throws IOException {
    try (TestFleet fleet = fleet("true", "")) {
      TestNode hub = fleet.coordinator;
      report(hub, "a", -1, "web");
      JsonNode receipt =
          hub.post(
                  SAMPLES,
                  """
              {"host": "b", "vms": [{"name": "w", "cpus": 1}, {"name": "x", "cpus": 1, "utilisation": "NaN"},
               {"name": "y", "cpus": 1, "utilisation": 35}, {"name": "z", "cpus": 0.1, "utilisation": 0.3}]}""")
              .json();
      String one =
          "{\"host\": \"%s\", \"at\": \"%s-01-01T00:00:00Z\", \"vms\": [{\"name\": \"%s\", \"cpus\": 1}]}";
      String tenant = hub.post("/v1/tokens", "{\"role\": \"submit\"}").json().get("token").asText();

      assertThat(receipt.get("refused")).hasSize(3);
      assertThat(hub.post(SAMPLES, one.formatted("b", 2020, "z")).detail())
          .contains("out of order");
      assertThat(hub.post(SAMPLES, one.formatted("b", 2999, "z")).status()).isEqualTo(400);
      assertThat(hub.post(SAMPLES, one.formatted("c", 2020, "z")).status()).isEqualTo(404);
      assertThat(hub.post(SAMPLES, one.formatted("b", 2020, "--all")).detail())
          .contains("a VM's name");
      assertThat(hub.send("POST", SAMPLES, one.formatted("b", 2020, "z"), tenant).status())
          .isEqualTo(403);
      assertThat(hub.send("POST", RUNS, "", tenant).status()).isEqualTo(403);
      assertThat(hub.get("/metrics").text())
          .containsPattern("edgewise_model_refused\\{model=\"consolidation\".*} 7")
          .containsPattern("edgewise_model_samples\\{model=\"consolidation\".*} 1");
      assertThat(hub.get(PLAN).text())
          .contains("recent reading: w, web, x, y")
          .doesNotContain("sleep");
    }
  }

  @Test
  void modelsOfDepartedVmsMakeRoomAndPresentOnesAreLimited() {
    try (TestFleet fleet = fleet("true", "")) {
      TestNode hub = fleet.coordinator;
      String[] many =
          IntStream.range(1, HostReport.MAX_VMS).mapToObj(vm -> "v" + vm).toArray(String[]::new);
      post(hub, "a", 0.1, many);
      post(hub, "b", 0.1, "old");

      assertThat(post(hub, "b", 0.1, "old", "new").detail()).contains("2000 VMs together");
      assertThat(post(hub, "b", 0.1, "new").status()).isEqualTo(200);
      assertThat(hub.get("/v1/models/vm.old").status()).isEqualTo(404);
    }
  }

  @Test
  void clockStepsNeitherAgeNorRefuseReports() throws IOException {
    Duration decades = Duration.ofDays(11_000);
    try (TestFleet fleet = fleet("true", "")) {
      fleet.restartCoordinator(decades);
      report(fleet.coordinator, "b", 0.1, "db");
      fleet.restartCoordinator(Duration.ZERO);
      TestNode hub = fleet.coordinator;
      report(hub, "a", 0.1, "web", "mail");
      report(hub, "b", 0.1, "db");
      String dated =
          "{\"host\": \"b\", \"at\": \"%s\", \"vms\": [{\"name\": \"db\", \"cpus\": 2, \"utilisation\": 0.1}]}";

      for (Duration offset :
          List.of(Duration.ofHours(1), Duration.ofHours(-1), decades, decades.negated())) {
        fleet.clockOffset = offset;
        assertThat(hub.get(PLAN).json().get("savedWatts").asDouble()).isEqualTo(200);
        assertThat(post(hub, "a", 0.1, "web", "mail").text()).contains("\"refused\":[]");
        assertThat(hub.post(SAMPLES, dated.formatted(Instant.now())).text())
            .as("from a host whose clock did not step")
            .contains("\"refused\":[]");
      }
      assertThat(hub.post(SAMPLES, dated.formatted(Instant.now().minus(decades))).text())
          .as("from one whose clock did")
          .contains("\"refused\":[]");
      assertThat(outcomes(apply(hub))).containsExactly("migrate db from b to a", "sleep b");
    }
  }

  @Test
  void modelsSayWhetherTheyLoseToASimpleRule() {
    try (TestFleet fleet = fleet("true", "")) {
      TestNode hub = fleet.coordinator;
      Instant start = Instant.now().minus(Duration.ofDays(1));
      for (int slot = 0; slot < 50; slot++) {
        postHistory(hub, start, slot, slot % 2 == 0 ? 0.1 : 0.9);
        if (slot == 30) {
          assertThat(hub.get("/v1/models").text()).as("too early").doesNotContain("comparison");
        }
      }
      // The mean of 0.5 is always 0.4 off, which for all VMs together is 0.8 of the 2 CPUs.
      assertThat(comparison(hub, "vm.db").baseline()).isEqualTo("averaging the last 12 slots");
      assertThat(comparison(hub, "vm.db").baselineCost()).isEqualTo(0.4);
      assertThat(comparison(hub, "vm.db").cost()).isLessThan(0.1);
      assertThat(comparison(hub, "consolidation").baselineCost()).isEqualTo(0.8);
      assertThat(comparison(hub, "consolidation").loses()).isFalse();

      hub.send("DELETE", "/v1/models/consolidation", "", TestNode.TOKEN);
      assertThat(hub.get("/v1/models").text()).doesNotContain("comparison");
      // Nothing forecasts a random walk better than its last step, unless it has seen the next.
      SplittableRandom random = new SplittableRandom(1);
      double walk = 0.5;
      for (int slot = 50; slot < 130; slot++) {
        walk += random.nextBoolean() ? 0.02 : -0.02;
        postHistory(hub, start, slot, walk);
      }
      assertThat(comparison(hub, "vm.db").baseline()).isEqualTo("repeating the last slot");
      assertThat(comparison(hub, "vm.db").baselineCost()).isEqualTo(0.02);
      assertThat(comparison(hub, "vm.db").loses()).isTrue();
      assertThat(comparison(hub, "consolidation").loses()).isTrue();
    }
  }

  private static void postHistory(TestNode hub, Instant start, int slot, double utilisation) {
    String report =
        "{\"host\": \"a\", \"at\": \"%s\", \"vms\": [{\"name\": \"db\", \"cpus\": 2, \"utilisation\": %s}]}"
            .formatted(start.plus(Duration.ofMinutes(5L * slot)), utilisation);
    assertThat(hub.post(SAMPLES, report).text()).contains("\"accepted\":1");
  }

  private static ModelInfo.Comparison comparison(TestNode hub, String model) {
    return Wire.mapper()
        .convertValue(
            hub.get("/v1/models/" + model).json().required("comparison"),
            ModelInfo.Comparison.class);
  }

  private TestFleet fleet(String migrate, String more) {
    return new TestFleet(
        directory,
        """
        consolidation: {warmUp: 1, hosts: [{name: a, cpus: 4}, {name: b, cpus: 4}], %3$s
          migrate: [sh, -c, 'cd "$0"; %2$s', '%1$s', '{vm}', '{to}'],
          sleep: [sh, -c, 'echo sleep $1 >> "$0"', '%1$s/power', '{host}'],
          wake: [sh, -c, 'echo wake $1 >> "$0"', '%1$s/power', '{host}']}"""
            .formatted(directory, migrate, more));
  }

  private void report(TestNode node, String host, double utilisation, String... vms)
      throws IOException {
    for (String vm : vms) {
      Files.writeString(directory.resolve(vm), host + "\n");
    }
    TestNode.Answer answer = post(node, host, utilisation, vms);
    assertThat(answer.status()).as(answer.text()).isEqualTo(200);
  }

  private static TestNode.Answer post(
      TestNode node, String host, double utilisation, String... vms) {
    List<Map<String, ?>> samples =
        Stream.of(vms)
            .<Map<String, ?>>map(vm -> Map.of("name", vm, "cpus", 2, "utilisation", utilisation))
            .toList();
    return node.post(SAMPLES, Wire.tree(Map.of("host", host, "vms", samples)).toString());
  }

  static ConsolidationRun apply(TestNode node) {
    String route = RUNS + "/" + node.post(RUNS, "").json().get("id").asText();
    TestNode.eventually(() -> assertThat(node.get(route).json().get("done").asBoolean()).isTrue());
    return Wire.mapper().convertValue(node.get(route).json(), ConsolidationRun.class);
  }

  static List<String> outcomes(ConsolidationRun run) {
    return run.rounds().stream()
        .flatMap(round -> round.outcomes().stream())
        .map(each -> each.step().inWords() + (each.failure() == null ? "" : ": " + each.failure()))
        .toList();
  }
}
