package dev.edgewise.cli.faults;

import static dev.edgewise.cli.faults.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.cli.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Nodes that are killed, restored and replaced. */
@Timeout(600)
class RestartIT {
  @TempDir Path scratch;
  private Rig rig;
  private Ledger ledger;

  @BeforeEach
  void install() throws Exception {
    rig = new Rig(scratch);
    ledger = rig.ledger;
  }

  @AfterEach
  void stop() throws IOException {
    rig.close();
  }

  @Test
  void killingEveryNodeLosesNoAcknowledgedJobAndResendingAddsNone() throws Exception {
    Victim a = rig.node("a", "slots: 2").start();
    Victim b = rig.node("b", "slots: 2").start(a.joinFlag());
    Rig.awaitAllSeeAll(a, b);
    // The first jobs hold the slots, so the kill is sure to find running and queued ones.
    try (Load load =
        new Load(
            200,
            Duration.ofMillis(20),
            n ->
                ledger
                    .job(
                        "job-" + n,
                        "until [ -e \"$0.all\" ] || [ ! -e \"$0\" ]; do sleep 0.05; done")
                    .estimate(Duration.ofHours(1))
                    .retries(n % 2))) {
      load.through(a, b);
      eventually(() -> assertThat(ledger.acknowledgedCount()).isGreaterThanOrEqualTo(80));

      a.kill();
      b.kill();
      a.start();
      b.start(a.joinFlag());
      ledger.release("all");
      eventually(() -> assertThat(load.isDone()).isTrue());
    }

    List<Job> jobs = rig.checkLedger(a);
    assertThat(jobs)
        .hasSize(200)
        .anyMatch(job -> job.state() == JobState.LOST || job.attempt() == 2)
        .allMatch(job -> job.state() == JobState.SUCCEEDED || job.spec().retries() == 0);
    for (Job job : jobs) {
      assertThat((job.home().equals("a") ? a : b).api.offer(job.spec()).statusCode())
          .isEqualTo(200);
    }
    // The number of copies rises whenever a restarted home's standby catches up.
    assertThat(rig.checkLedger(b))
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("copies")
        .isEqualTo(jobs);
  }

  @Test
  void backupOfARunningNodeRestoresItsJobs() throws Exception {
    Victim node = rig.node("solo").start();
    Path data = node.directory.resolve("data");
    Path backup = scratch.resolve("backup");
    node.api.submit(ledger.job("finished", "echo made >out").outputs(List.of("out")));
    Job finished = node.api.awaitState("finished", JobState.SUCCEEDED);
    Path input = Files.writeString(scratch.resolve("input"), "needed");
    node.process().api().store(Digests.of(input), input, full -> {});
    node.api.submit(
        ledger
            .job("waiting", "grep needed in || exit")
            .input(JobInput.uploaded("in", Digests.of(input)))
            .require("gpu", "yes"));

    String[] command = {
      "backup", "--data-dir", data.toString(), "--objects", "--json", backup.toString()
    };
    assertThat(rig.installation.run(command).succeeded().json().get("unfinishedJobs").asInt())
        .isEqualTo(1);
    Installation.Result again = rig.installation.run(command);
    assertThat(again.exitCode()).isEqualTo(2);
    assertThat(again.err()).contains("exists already").hasLineCount(1);
    node.kill();
    String restore = "mkdir old && mv data/journal.* data/objects* old/ && cp -a \"$0\"/. data/";
    assertThat(
            new ProcessBuilder("sh", "-c", restore, backup.toString())
                .directory(node.directory.toFile())
                .start()
                .waitFor())
        .isZero();
    node.start("--label=gpu=yes");

    assertThat(node.api.job("finished")).isEqualTo(finished);
    assertThat(node.api.get("/v1/jobs/finished/outputs/out").body()).asString().isEqualTo("made\n");
    node.api.awaitState("waiting", JobState.SUCCEEDED);
    rig.checkLedger(node);
  }

  @Test
  void drainingAndReplacingEveryNodeUnderLoadDisturbsNoJob() throws Exception {
    Victim first = rig.node("old-1", "slots: 4").start();
    List<Victim> site = new ArrayList<>(List.of(first));
    site.add(rig.node("old-2", "slots: 4").launch(first.joinFlag()));
    site.add(rig.node("old-3", "slots: 4").launch(first.joinFlag()));
    for (Victim node : site) {
      node.awaitReady();
    }
    Rig.awaitAllSeeAll(site.toArray(Victim[]::new));
    Map<String, Instant> drainedAt = new HashMap<>();

    try (Load load =
        new Load(20_000, Duration.ofMillis(100), n -> ledger.job("job-" + n, "sleep 0.2"))) {
      load.through(site.toArray(Victim[]::new));
      for (int round = 1; round <= 3; round++) {
        int before = ledger.acknowledgedCount();
        eventually(() -> assertThat(ledger.acknowledgedCount()).isGreaterThan(before + 15));
        Victim old = site.remove(0);
        Victim fresh =
            rig.node("new-" + round, "slots: 4")
                .launch(site.stream().map(Victim::joinFlag).toArray(String[]::new));
        eventually(
            () ->
                assertThat(
                        site.get(0)
                            .api
                            .post("/v1/nodes/" + old.name + "/drain", Map.of())
                            .get("done")
                            .asBoolean())
                    .isTrue());
        drainedAt.put(old.name, Instant.now());
        load.leave(old);
        old.process().stop();
        site.add(fresh.awaitReady());
        Rig.awaitAllSeeAll(site.toArray(Victim[]::new));
        load.through(fresh);
      }
    }

    assertThat(rig.checkLedger(site.get(0)))
        .allMatch(job -> job.state() == JobState.SUCCEEDED && job.home().startsWith("new-"))
        .noneMatch(job -> job.startedAt().isAfter(drainedAt.getOrDefault(job.node(), Instant.MAX)));
  }
}
