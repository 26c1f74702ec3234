package dev.edgewise.coordinator;

import static dev.edgewise.node.server.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.server.TestNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The tiers' commands only leave files. The test plays the provider, and starts nodes in this JVM.
 */
class CloudTest {
  @TempDir Path directory;

  @Test
  void machineIsStartedUsedReleasedAndBilled() throws IOException {
    try (TestFleet fleet =
        new TestFleet(directory, cloud("budgets: {poor: 0}", tier("regional", 3.6, "cap: 1")))) {
      TestNode hub = fleet.coordinator;
      Job first =
          hub.submit(
              JobSpec.command("sh", "-c", "echo $EDGEWISE_NODE; echo made > out").output("out"));
      Job second = hub.submit(JobSpec.command("true").require("machine", "small"));
      Job barred = hub.submit(JobSpec.command("true").stay(JobSpec.Stay.EDGE));
      String poor =
          hub.post("/v1/tokens", "{\"role\": \"submit\", \"tenant\": \"poor\"}")
              .json()
              .get("token")
              .asText();
      assertThat(hub.get("/v1/jobs/" + first.id() + "/explain").text())
          .contains("waiting for the cloud machine regional-");

      String machine = awaitUp("regional");
      TestNode node = boot(fleet, machine);
      assertThat(node.post("/v1/jobs", "{\"command\": [\"true\"]}").detail())
          .contains("cloud machine");
      assertThat(List.of(hub.finished(first.id()), hub.finished(second.id())))
          .allMatch(
              job ->
                  job.state() == JobState.SUCCEEDED
                      && job.node().equals(machine)
                      && job.tier().equals("regional"));
      eventually(() -> assertThat(directory.resolve(machine + ".down")).exists());
      node.close();

      eventually(() -> assertThat(hub.get("/v1/fleet").text()).doesNotContain(machine));
      assertThat(hub.get("/v1/jobs/" + first.id() + "/logs").text()).isEqualTo(machine + "\n");
      assertThat(hub.get("/v1/jobs/" + first.id() + "/outputs/out").text()).isEqualTo("made\n");
      assertThat(hub.get("/v1/jobs/" + barred.id()).job().reason())
          .contains("must stay at the edge");
      assertThat(hub.send("POST", "/v1/jobs", "{\"command\": [\"true\"]}", poor).job().reason())
          .contains("budget for poor");
      assertThat(hub.send("GET", "/v1/spend", "", poor).json().get("charges")).isEmpty();
      // Far less than the ten minutes that were prepaid, at a thousandth a second.
      assertThat(spent(hub)).isStrictlyBetween(BigDecimal.ZERO, new BigDecimal("0.3"));
    }
  }

  @Tag("slow")
  @Test
  void gangGetsAMachineForEachWorkerAndItsLogsComeHome() throws IOException {
    String tier = tier("regional", 3.6, "cap: 2");
    try (TestFleet fleet = new TestFleet(directory, cloud("", tier))) {
      TestNode home = fleet.join("edge", "north", "slots: 0");
      eventually(() -> assertThat(home.get("/v1/nodes").text()).contains("hub"));
      Job gang =
          home.submit(
              JobSpec.command("sh", "-c", "echo $RANK of $WORLD_SIZE; echo made > out")
                  .output("out")
                  .workers(2)
                  .require("tier", "regional")
                  .require("machine", "small"));

      eventually(() -> assertThat(invited()).hasSize(2));
      List<String> machines = invited();
      List<TestNode> nodes = List.of(boot(fleet, machines.get(0)), boot(fleet, machines.get(1)));

      assertThat(home.finished(gang.id()))
          .returns(JobState.SUCCEEDED, Job::state)
          .returns("regional", Job::tier);
      nodes.forEach(TestNode::close);
      assertThat(home.get("/v1/jobs/" + gang.id() + "/logs").text())
          .containsSubsequence("0 of 2", "1 of 2");
      assertThat(home.get("/v1/jobs/" + gang.id() + "/outputs/out").text()).isEqualTo("made\n");
    }
  }

  @Test
  void failingTierIsPausedAndItsJobsGoToAnother() throws IOException {
    String broken =
        tier("broken", 1, "cap: 5")
            .replace("echo $EDGEWISE_INVITATION", "echo out of stock; exit 1; :");
    try (TestFleet fleet =
        new TestFleet(directory, cloud("", broken + ", " + tier("dear", 9, "cap: 1")))) {
      Job job = fleet.coordinator.submit(JobSpec.command("true"));

      String machine = awaitUp("dear");
      assertThat(fleet.coordinator.get("/v1/spend").json().at("/tiers/0/trouble").asText())
          .contains("exited with 1: out of stock");
      boot(fleet, machine);

      assertThat(fleet.coordinator.finished(job.id()))
          .extracting(Job::state, Job::tier, Job::attempt)
          .containsExactly(JobState.SUCCEEDED, "dear", 1);
    }
  }

  @Test
  void machineThatNeverJoinsIsReleasedByTheCoordinatorsNextStart() throws IOException {
    try (TestFleet fleet =
        new TestFleet(directory, cloud("", tier("regional", 1, "cap: 1, joinWithin: 4s")))) {
      fleet.coordinator.submit(JobSpec.command("true"));
      String machine = awaitUp("regional");

      fleet.coordinator.close();
      fleet.startCoordinator();

      eventually(() -> assertThat(directory.resolve(machine + ".down")).exists());
    }
  }

  @Tag("slow")
  @Test
  void leaseIsRenewedUntilTheBudgetEndsAndThenTheMachineStopsItself() throws IOException {
    String budget = "budgets: {default: 0.025}";
    try (TestFleet fleet =
        new TestFleet(directory, cloud(budget, tier("regional", 3.6, "cap: 1, lease: 19s")))) {
      Job job = fleet.coordinator.submit(JobSpec.command("sleep", "600"));
      TestNode node = boot(fleet, awaitUp("regional"));
      fleet.coordinator.awaitState(job.id(), JobState.RUNNING);

      eventually(() -> assertThat(spent(fleet.coordinator)).isEqualByComparingTo("0.025"));
      fleet.coordinator.close();

      assertThat(node.node.leaseOver()).succeedsWithin(TestNode.PATIENCE);
    }
  }

  @Test
  void tunedJobStartsOnTheLargestTypeAndStepsDownAfterARestart() throws IOException {
    String types =
        tier("regional", 1, "cap: 2")
            .replace(
                "machines: [",
                "machines: [{name: large, price: 9, startup: 1s, slots: 2, memory: 2GiB}, ");
    JobSpec.Builder nightly =
        JobSpec.command("true").tune(new JobSpec.Tune("regional", Duration.ofMinutes(1)));
    try (TestFleet fleet = new TestFleet(directory, cloud("", types))) {
      Job first = fleet.coordinator.submit(nightly);
      boot(fleet, awaitUp("regional"));
      JsonNode spend = fleet.coordinator.get("/v1/spend").json();
      assertThat(spend.at("/machines/0/type").asText()).isEqualTo("large");
      assertThat(spend.at("/machines/0/prepaid").decimalValue())
          .isStrictlyBetween(BigDecimal.ONE, spent(fleet.coordinator));
      assertThat(spend.get("commonBudget").decimalValue()).isPositive();
      assertThat(fleet.coordinator.finished(first.id()).state()).isEqualTo(JobState.SUCCEEDED);

      fleet.coordinator.close();
      fleet.startCoordinator();
      assertThat(fleet.coordinator.get("/v1/models/tuning").json().get("samples").asInt()).isOne();
      fleet.coordinator.submit(nightly);

      eventually(
          () ->
              assertThat(
                      fleet
                          .coordinator
                          .get("/v1/spend")
                          .json()
                          .get("machines")
                          .findValuesAsText("type"))
                  .contains("small"));
    }
  }

  private static BigDecimal spent(TestNode node) {
    return node.get("/v1/spend?days=2").json().findValues("cost").stream()
        .map(JsonNode::decimalValue)
        .reduce(BigDecimal.ZERO, BigDecimal::add);
  }

  private TestNode boot(TestFleet fleet, String machine) throws IOException {
    return fleet.start(
        "any",
        "invitation: " + Files.readString(directory.resolve(machine + ".up")),
        "outboundOnly: true",
        "slots: 1",
        "timeouts: {shutdown: 0s}");
  }

  private List<String> invited() throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .filter(file -> file.toString().endsWith(".up") && file.toFile().length() > 0)
          .map(file -> file.getFileName().toString().replace(".up", ""))
          .toList();
    }
  }

  private String awaitUp(String tier) throws IOException {
    Path latest = directory.resolve(tier);
    eventually(() -> assertThat(latest).isNotEmptyFile());
    return Files.readString(latest).strip();
  }

  private static String cloud(String more, String tiers) {
    return "cloud: {exchangeRate: 1h, budget: 100, tiers: [%s], %s}".formatted(tiers, more);
  }

  private String tier(String name, double price, String more) {
    return """
        {name: %s, %s, machines: [{name: small, price: %s, startup: 1s}],
         up: [sh, -c, 'cd "$0"; echo $EDGEWISE_INVITATION > $EDGEWISE_MACHINE.up; echo $EDGEWISE_MACHINE > $EDGEWISE_TIER', '%4$s'],
         down: [sh, -c, 'touch "$0/$EDGEWISE_MACHINE.down"', '%4$s']}"""
        .formatted(name, more, price, directory);
  }
}
