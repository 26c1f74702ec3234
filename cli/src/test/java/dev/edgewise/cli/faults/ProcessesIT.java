package dev.edgewise.cli.faults;

import static dev.edgewise.cli.faults.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.cli.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What becomes of a job's processes, on a node with one slot. */
@Timeout(600)
@EnabledOnOs(OS.LINUX)
class ProcessesIT {
  // Two busy grandchildren, of which one ignores SIGTERM.
  private static final String FAMILY =
      """
      spin='echo $$ >>"$0"; while [ -e "$0" ]; do :; done'
      (sh -c "$spin" "$PIDS" & sh -c "trap '' TERM; $spin" "$PIDS" & wait) & wait
      """;

  @TempDir static Path scratch;
  private static Rig rig;
  private static Ledger ledger;
  private static Victim node;

  @BeforeAll
  static void start() throws Exception {
    rig = new Rig(scratch);
    ledger = rig.ledger;
    node = rig.node("solo", "slots: 1", "fairness: 0", "timeouts: {killAfter: 300ms}").start();
  }

  @AfterEach
  void checkLedger() {
    rig.checkLedger(node);
  }

  @AfterAll
  static void stop() throws IOException {
    rig.close();
  }

  @Test
  void cancelEndsTheGrandchildrenOfARunningJob() throws Exception {
    List<Long> family = startFamily("running");

    node.api.cancel("running");

    eventually(() -> assertThat(family).noneMatch(Processes::isAlive));
  }

  @Test
  void preemptionStopsTheGrandchildrenAndCancelEndsThem() throws Exception {
    List<Long> family = startFamily("paused");
    node.api.submit(urgent("urgent", Ledger.WAIT));
    eventually(() -> assertThat(family).allMatch(Processes::isStopped));
    List<Duration> used = family.stream().map(Processes::processorTime).toList();

    assertThat(node.api.get("/v1/jobs/paused?wait=300ms").body())
        .asString(UTF_8)
        .contains("\"state\":\"paused\"");
    assertThat(family).map(Processes::processorTime).isEqualTo(used);
    node.api.cancel("paused");

    eventually(() -> assertThat(family).noneMatch(Processes::isAlive));
    ledger.release("urgent");
  }

  @Test
  void restartEndsRunningAndPausedOrphansBeforeAnyRerun() throws Exception {
    // A second attempt fails if it finds its first still there.
    String body =
        """
        if [ $EDGEWISE_ATTEMPT = 1 ]; then echo $$ >"$0.$EDGEWISE_JOB_ID.pid"; %s
        elif grep -qs '^State:.[^Z]' "/proc/$(cat "$0.$EDGEWISE_JOB_ID.pid")/status"; then exit 1; fi
        """
            .formatted(Ledger.WAIT);
    node.api.submit(ledger.job("suspended", body).estimate(Duration.ofHours(1)).retries(1));
    eventually(() -> assertThat(scratch.resolve("ledger.suspended.pid")).isNotEmptyFile());
    node.api.submit(urgent("active", body).retries(1));
    eventually(() -> assertThat(scratch.resolve("ledger.active.pid")).isNotEmptyFile());
    List<Long> orphans =
        List.of(ledger.starts("suspended").get(0).pid(), ledger.starts("active").get(0).pid());

    node.kill();
    assertThat(orphans).allMatch(Processes::isAlive).anyMatch(Processes::isStopped);
    node.start();

    assertThat(orphans).noneMatch(Processes::isAlive);
    assertThat(node.api.awaitState("suspended", JobState.SUCCEEDED).attempt()).isEqualTo(2);
    assertThat(node.api.awaitState("active", JobState.SUCCEEDED).attempt()).isEqualTo(2);
  }

  @Test
  void secondProcessOnTheDataDirectoryIsRefusedAndHarmsNoJob() throws Exception {
    Path data = node.directory.resolve("data");
    node.api.submit(ledger.job("bystander", Ledger.WAIT));
    node.api.awaitState("bystander", JobState.RUNNING);

    Installation.Result second =
        rig.installation.run(
            "node", "--name=solo", "--data-dir=" + data, "--http-port=0", "--cluster-port=0");

    assertThat(second.exitCode()).isNotZero();
    assertThat(second.err()).contains("another node is using " + data.toRealPath()).hasLineCount(1);
    ledger.release("bystander");
    node.api.awaitState("bystander", JobState.SUCCEEDED);
  }

  private static JobSpec.Builder urgent(String id, String body) {
    return ledger.job(id, body).weight(10_000).estimate(Duration.ofMinutes(1));
  }

  private static List<Long> startFamily(String id) throws Exception {
    Path pids = Files.createFile(scratch.resolve(id + ".pids"));
    node.api.submit(
        ledger.job(id, FAMILY).env("PIDS", pids.toString()).estimate(Duration.ofHours(1)));
    eventually(() -> assertThat(Files.readAllLines(pids)).hasSize(2));
    return Stream.concat(
            Stream.of(ledger.starts(id).get(0).pid()),
            Files.readAllLines(pids).stream().map(Long::valueOf))
        .toList();
  }
}
