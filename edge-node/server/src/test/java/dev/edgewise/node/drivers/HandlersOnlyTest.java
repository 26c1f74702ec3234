package dev.edgewise.node.drivers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.server.TestNode;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class HandlersOnlyTest {
  @TempDir Path home;

  @Test
  void nodeWithCommandsOffRunsHandlersAndLeavesCommandsWaiting() {
    Path trace = home.resolve("ran");
    try (TestNode node = TestNode.start(home, "solo", "commands: false")) {
      node.submit(JobSpec.command("touch", trace.toString()).id("command"));
      node.submit(JobSpec.handler("edgewise.echo").id("handler"));

      assertThat(node.finished("handler").state()).isEqualTo(JobState.SUCCEEDED);
      Job command = node.get("/v1/jobs/command").job();
      assertThat(command.state()).isEqualTo(JobState.QUEUED);
      assertThat(command.reason()).contains("runs no commands");
    }
    assertThat(trace).doesNotExist();
  }
}
