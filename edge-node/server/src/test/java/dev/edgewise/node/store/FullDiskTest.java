package dev.edgewise.node.store;

import static dev.edgewise.api.JobSpec.command;
import static dev.edgewise.node.server.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobState;
import dev.edgewise.node.server.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A real node whose data directory runs out of room. */
@Timeout(180)
@EnabledOnOs(OS.LINUX)
class FullDiskTest {
  private static final String NEW_JOB = "{\"id\": \"new\", \"command\": [\"true\"]}";

  @TempDir Path scratch;

  @Test
  void belowTheMinimumNewJobsAreRefusedAndAcceptedOnesFinish() throws IOException {
    try (SmallDisk disk = new SmallDisk(scratch.resolve("disk"));
        TestNode node =
            TestNode.start(disk.root, "solo", "limits: {minFreeDisk: 8MiB}", "fairness: 0")) {
      acceptTwoJobs(node);

      disk.fillUntilFree(4 << 20);
      eventually(() -> assertThat(node.get("/healthz").status()).isEqualTo(503));

      assertRefusesNewJobs(node, "less than 8MiB free (limits.minFreeDisk)");
      Files.createFile(scratch.resolve("go"));
      assertBothRanOnce(node);
      disk.free();
      assertTakesJobsAgain(node);
    }
  }

  @Test
  void withNoRoomAtAllAcceptedJobsWaitForIt() throws IOException {
    try (SmallDisk disk = new SmallDisk(scratch.resolve("disk"))) {
      try (TestNode node =
          TestNode.start(disk.root, "solo", "limits: {minFreeDisk: 0B}", "fairness: 0")) {
        acceptTwoJobs(node);

        disk.fill();
        // The log has some room left, so the node learns of the full disk from a write.
        node.post("/v1/jobs", "{\"handler\": \"edgewise.echo\"}");
        eventually(() -> assertThat(node.get("/healthz").status()).isEqualTo(503));
        Files.createFile(scratch.resolve("go"));

        assertRefusesNewJobs(node, "disk is full");
        assertThat(node.get("/v1/jobs/running").job().state().isFinal())
            .as("an ending that is not on the disk is shown")
            .isFalse();
        disk.free();
        assertBothRanOnce(node);
        assertThat(node.get("/v1/jobs/new").status()).isEqualTo(404);
        assertTakesJobsAgain(node);
      }
      try (TestNode restarted = TestNode.start(disk.root, "solo")) {
        assertBothRanOnce(restarted);
      }
    }
  }

  @Test
  void commandWaitsForRoomForItsWorkingDirectory() throws IOException {
    try (SmallDisk disk = new SmallDisk(scratch.resolve("disk"))) {
      Path data = Files.createDirectory(scratch.resolve("data"));
      Files.createSymbolicLink(data.resolve("work"), disk.root);
      try (TestNode node = TestNode.start(scratch, "solo", "dataDir: " + data)) {
        disk.fill();
        node.submit(command("true").id("patient"));

        assertThat(node.get("/v1/jobs/patient?wait=500ms").job().state().isFinal()).isFalse();
        disk.free();
        assertThat(node.finished("patient").state()).isEqualTo(JobState.SUCCEEDED);
      }
    }
  }

  private void acceptTwoJobs(TestNode node) {
    String script =
        "echo $EDGEWISE_JOB_ID >>\"$0/ledger\"; until [ -e \"$0/go\" ]; do sleep 0.02; done; echo done";
    node.submit(command("sh", "-c", script, scratch.toString()).id("running").weight(10_000));
    eventually(() -> assertThat(scratch.resolve("ledger")).exists());
    node.submit(
        command("sh", "-c", script, scratch.toString()).id("queued").estimate(Duration.ofHours(1)));
  }

  private void assertBothRanOnce(TestNode node) {
    assertThat(node.finished("running").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(node.finished("queued").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(scratch.resolve("ledger")).hasContent("running\nqueued");
  }

  private static void assertRefusesNewJobs(TestNode node, String cause) {
    TestNode.Answer refusal = node.post("/v1/jobs", NEW_JOB);
    assertThat(refusal.status()).isEqualTo(503);
    assertThat(refusal.detail()).contains(cause);
    assertThat(refusal.headers().firstValue("Retry-After")).isPresent();
    assertThat(node.get("/healthz").detail()).contains(cause);
  }

  private static void assertTakesJobsAgain(TestNode node) {
    eventually(() -> assertThat(node.get("/healthz").status()).isEqualTo(200));
    assertThat(node.post("/v1/jobs", NEW_JOB).status()).isEqualTo(202);
    assertThat(node.finished("new").state()).isEqualTo(JobState.SUCCEEDED);
  }
}
