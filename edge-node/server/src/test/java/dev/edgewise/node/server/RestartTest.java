package dev.edgewise.node.server;

import static dev.edgewise.api.JobSpec.command;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What a node keeps across an orderly stop. */
@Timeout(180)
class RestartTest {
  @TempDir Path home;

  @Test
  void finishedQueuedAndInterruptedJobsAllSurvive() throws IOException {
    try (TestNode node = TestNode.start(home, "solo", "timeouts: {shutdown: 10ms}")) {
      node.submit(command("echo", "kept").id("finished"));
      node.finished("finished");
      node.submit(
          command("sh", "-c", "[ $EDGEWISE_ATTEMPT = 2 ] || sleep 600")
              .id("interrupted")
              .retries(1)
              .weight(100)
              .estimate(Duration.ofMinutes(10)));
      node.awaitState("interrupted", JobState.RUNNING);
      node.submit(command("true").id("picky").require("gpu", "yes"));
    }

    Path leftOver = Files.createFile(home.resolve("nodes/solo/unpacked/library.so"));

    try (TestNode node = TestNode.start(home, "solo", "labels: {gpu: 'yes'}")) {
      assertThat(leftOver).doesNotExist();
      assertThat(node.get("/v1/jobs/finished/logs").text()).isEqualTo("kept\n");
      assertThat(node.finished("picky").state()).isEqualTo(JobState.SUCCEEDED);
      assertThat(node.finished("interrupted"))
          .extracting(Job::state, Job::attempt)
          .containsExactly(JobState.SUCCEEDED, 2);
    }
  }
}
