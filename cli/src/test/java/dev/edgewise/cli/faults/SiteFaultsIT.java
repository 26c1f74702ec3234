package dev.edgewise.cli.faults;

import static dev.edgewise.cli.faults.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * One site of three nodes on emulated hosts, which is cut, healed and frozen. With no standbys,
 * each part keeps its own jobs.
 */
@Timeout(900)
class SiteFaultsIT {
  private static final Pattern MEMBERS = Pattern.compile("Members \\{size:(\\d+)");
  private static final Duration LONG = Duration.ofMinutes(1);

  @TempDir static Path scratch;
  private static Lan lan;
  private static Rig rig;
  private static Ledger ledger;
  private static Lan.Host hostOfFast;

  /** Gives up on a silent worker almost at once. */
  private static Victim hasty;

  /** Waits out any cut. Its log has Hazelcast's lists of members. */
  private static Victim patient;

  /** Wins every long job while it can be reached. */
  private static Victim fast;

  @BeforeAll
  static void start() throws Exception {
    lan = new Lan();
    rig = new Rig(scratch);
    ledger = rig.ledger;
    Lan.Host first = lan.newHost();
    Lan.Host second = lan.newHost();
    hostOfFast = lan.newHost();
    String common =
        "copies: 1\njoin: ['%s:5701', '%s:5701']".formatted(first.address(), second.address());
    String patience = "timeouts: {moveAfter: 10m}";
    hasty =
        rig.on(
                first,
                "node",
                "hasty",
                common,
                "slots: 2",
                "timeouts: {moveAfter: 1s, giveUpAfter: 2s}")
            .launch();
    patient =
        rig.on(second, "node", "patient", common, "slots: 2", patience).withLibraryLog().launch();
    fast = rig.on(hostOfFast, "node", "fast", common, "slots: 2", patience, "speed: 100").launch();
    for (Victim node : List.of(hasty, patient, fast)) {
      node.awaitReady();
    }
    awaitWhole();
  }

  @AfterEach
  void checkLedger() throws IOException {
    lan.heal();
    awaitWhole();
    rig.checkLedger(patient);
  }

  @AfterAll
  static void stop() throws IOException {
    if (rig != null) {
      rig.close();
      lan.close();
    }
  }

  @Test
  void silentWorkersJobsMoveOnlyIfTheyMayRetry() throws Exception {
    hasty.api.submit(ledger.job("once", Ledger.WAIT).estimate(LONG));
    hasty.api.submit(ledger.job("retryable", Ledger.WAIT).estimate(LONG).retries(3));
    eventually(
        () ->
            assertThat(List.of("once", "retryable")).allMatch(id -> ledger.starts(id).size() == 1));

    lan.cutOff(hostOfFast);
    hasty.api.awaitState("once", JobState.LOST);
    ledger.release("retryable");
    Job accepted = hasty.api.awaitState("retryable", JobState.SUCCEEDED);
    eventually(() -> assertThat(ledger.finishes("retryable")).hasSize(2));
    heal();

    assertThat(ledger.starts("retryable"))
        .extracting(Ledger.Line::attempt, Ledger.Line::node)
        .containsExactly(tuple(1, "fast"), tuple(2, accepted.node()));
    assertThat(fast.api.job("retryable")).isEqualTo(accepted).returns(2, Job::attempt);
    assertThat(ledger.starts("once")).extracting(Ledger.Line::node).containsExactly("fast");
    eventually(() -> assertThat(Processes.isAlive(ledger.starts("once").get(0).pid())).isFalse());
  }

  @Test
  void cutsShorterThanTheGracePeriodLeaveHealthyWorkAlone() throws Exception {
    patient.api.submit(ledger.job("steady", Ledger.WAIT).estimate(LONG).retries(3));
    eventually(
        () ->
            assertThat(ledger.starts("steady"))
                .extracting(Ledger.Line::node)
                .containsExactly("fast"));

    for (int cutsLeft = Scale.of(2, 5); cutsLeft > 0; cutsLeft--) {
      cutOffFast();
      if (cutsLeft == 1) {
        ledger.release("steady");
        eventually(() -> assertThat(ledger.finishes("steady")).isNotEmpty());
        assertThat(patient.api.job("steady").state()).isEqualTo(JobState.RUNNING);
      }
      heal();
    }

    assertThat(patient.api.awaitState("steady", JobState.SUCCEEDED).attempt()).isEqualTo(1);
    assertThat(ledger.finishes("steady")).as("the same process").isEqualTo(ledger.starts("steady"));
  }

  @Test
  void nodeRestartsAndWorksWhileCutOffAndItsPeersStayQuiet() throws Exception {
    String[] backlog = {"held-1", "held-2", "held-3", "held-4", "held-5"};
    long linesBefore = hasty.process().log().lines().count();
    lan.cutOff(hostOfFast);
    for (String id : backlog) {
      fast.api.submit(ledger.job(id, Ledger.WAIT).require("node", "fast").retries(1));
    }
    eventually(() -> assertThat(ledger.starts("held-1")).hasSize(1));

    fast.kill();
    fast.start();

    assertThat(fast.api.get("/healthz").statusCode()).isEqualTo(200);
    ledger.release(backlog);
    for (String id : backlog) {
      fast.api.awaitState(id, JobState.SUCCEEDED);
    }
    fast.api.submit(ledger.job("offline", ":"));
    fast.api.awaitState("offline", JobState.SUCCEEDED);
    assertThat(fast.api.job("held-1").attempt()).isEqualTo(2);
    hasty.awaitSees(hasty, patient);
    Duration outage = Scale.of(Duration.ofSeconds(1), Duration.ofMinutes(2));
    await()
        .during(outage)
        .atMost(outage.plus(LONG))
        .untilAsserted(
            () -> assertThat(hasty.process().log().lines().skip(linesBefore)).hasSizeLessThan(10));
    heal();
  }

  @Test
  void splitSiteMergesItsJobsAndEveryNodeReachesEveryOther() throws Exception {
    for (int round = 0; round < Scale.of(1, 3); round++) {
      cutOffFast();
      for (Victim side : List.of(patient, fast)) {
        String prefix = side.name + round;
        side.api.submit(ledger.job(prefix + "-finished", ":"));
        side.api.awaitState(prefix + "-finished", JobState.SUCCEEDED);
        side.api.submit(ledger.job(prefix + "-cancelled", Ledger.WAIT));
        assertThat(side.api.cancel(prefix + "-cancelled").state()).isEqualTo(JobState.CANCELLED);
        side.api.submit(
            ledger.job(prefix + "-across", ":").require("node", side == fast ? "patient" : "fast"));
      }
      heal();

      sendJobsFromAllToAll("split" + round);
      assertThat(rig.checkLedger(hasty))
          .isEqualTo(rig.checkLedger(patient))
          .isEqualTo(rig.checkLedger(fast));
      assertThat(hasty.api.job("fast" + round + "-across").state()).isEqualTo(JobState.SUCCEEDED);
    }
  }

  @Test
  void frozenNodeHoldsUpNoOtherAndRejoins() throws Exception {
    for (Victim frozen : Scale.of(List.of(hasty), List.of(hasty, fast))) {
      Victim other = frozen == hasty ? fast : hasty;
      String stranded = frozen.api.submit(ledger.job("at-" + frozen.name, ":")).id();
      int logBefore = other.process().log().length();
      int listsBefore = patient.process().log().length();
      try (Load load =
          new Load(
              5_000,
              Duration.ofMillis(50),
              n -> ledger.job(frozen.name + "-frozen-" + n, "sleep 0.1").retries(3))) {
        load.through(patient, other);
        frozen.signal("STOP");
        long frozenAt = System.nanoTime();
        CompletableFuture<Void> noticed =
            CompletableFuture.runAsync(
                () -> {
                  eventually(() -> assertThat(members()).isEqualTo(2));
                  patient.awaitSees(patient, other);
                  Rig.report("a frozen member was noticed", frozenAt);
                });
        try {
          do {
            for (String path : List.of("/healthz", "/metrics", "/v1/nodes", "/v1/jobs")) {
              assertThat(other.api.get(path).statusCode()).as(path).isEqualTo(200);
            }
            assertThat(other.api.get("/v1/jobs/" + stranded).statusCode()).isEqualTo(503);
          } while (!noticed.isDone());
          noticed.join();
        } finally {
          frozen.signal("CONT");
        }
      }
      long thawedAt = System.nanoTime();
      awaitWhole();
      Rig.report("a thawed member rejoined", thawedAt);

      assertThat(other.process().log().substring(logBefore)).doesNotContain("has been blocked");
      assertThat(patient.process().log().substring(listsBefore))
          .as("the healthy members stayed together")
          .doesNotContain("Members {size:1,");
      sendJobsFromAllToAll("thawed-" + frozen.name);
    }
  }

  private static void sendJobsFromAllToAll(String prefix) throws Exception {
    for (Victim home : List.of(hasty, patient, fast)) {
      for (Victim worker : List.of(hasty, patient, fast)) {
        String id = prefix + "-" + home.name + "-" + worker.name;
        home.api.submit(ledger.job(id, ":").require("node", worker.name));
        assertThat(worker.api.awaitState(id, JobState.SUCCEEDED).node()).isEqualTo(worker.name);
      }
    }
  }

  private static void cutOffFast() throws IOException {
    lan.cutOff(hostOfFast);
    patient.awaitSees(hasty, patient);
    fast.awaitSees(fast);
    eventually(() -> assertThat(members()).isEqualTo(2));
  }

  private static void heal() throws IOException {
    lan.heal();
    long healedAt = System.nanoTime();
    awaitWhole();
    Rig.report("a healed site re-formed", healedAt);
  }

  /** Whole means one Hazelcast cluster, every session up, and news of everyone on the board. */
  private static void awaitWhole() {
    eventually(
        () -> {
          assertThat(members()).isEqualTo(3);
          for (Victim node : List.of(hasty, patient, fast)) {
            assertThat(node.api.nodesUp())
                .as("up at " + node.name)
                .hasSize(3)
                .allMatch(peer -> peer.age().toSeconds() < 2);
          }
        });
  }

  private static int members() throws IOException {
    return MEMBERS
        .matcher(patient.process().log())
        .results()
        .map(list -> Integer.parseInt(list.group(1)))
        .reduce(0, (earlier, later) -> later);
  }
}
