package dev.edgewise.node.server.service;

import static dev.edgewise.api.JobSpec.command;
import static dev.edgewise.node.server.TestNode.TOKEN;
import static dev.edgewise.node.server.TestNode.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.server.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A node that drains and leaves for good. */
@Timeout(180)
class DrainTest {
  @TempDir Path home;

  @Test
  void heirAnswersForEveryJobOfTheNodeThatLeft() throws IOException {
    Path gate = home.resolve("gate");
    try (TestNode leaver = TestNode.start(home, "leaver")) {
      assertThat(leaver.post("/v1/nodes/leaver/drain", "").detail())
          .contains("no other node is up");
      leaver.finished(leaver.submit(command("sh", "-c", "exit 7").id("finished")).id());
      leaver.finished(leaver.submit(command("true").id("clash")).id());
      assertThat(leaver.post("/v1/nodes/nobody/drain", "").status()).isEqualTo(404);
      leaver.submit(
          command("sh", "-c", "until [ -e \"$0\" ]; do sleep 0.02; done", gate.toString())
              .id("running")
              .estimate(Duration.ofMinutes(10))
              .weight(100));
      leaver.awaitState("running", JobState.RUNNING);
      leaver.submit(command("true").id("queued").estimate(Duration.ofDays(1)));
      leaver.submit(command("true").id("picky").require("gpu", "yes"));

      try (TestNode heir = TestNode.start(home, "heir", leaver.joinSetting())) {
        heir.finished(heir.submit(command("false").id("clash").require("node", "heir")).id());
        leaver.awaitUp(2);
        heir.awaitUp(2);

        assertThat(heir.post("/v1/nodes/leaver/drain", "").json().get("done").asBoolean())
            .isFalse();
        assertThat(leaver.post("/v1/jobs", "{\"command\": [\"true\"]}").detail())
            .contains("draining");
        assertThat(leaver.get("/healthz").status()).isEqualTo(503);
        assertThat(leaver.finished("queued").node()).isEqualTo("heir");
        Files.createFile(gate);
        eventually(
            () ->
                assertThat(leaver.post("/v1/nodes/leaver/drain", "").json().get("done").asBoolean())
                    .isTrue());
        assertThat(leaver.get("/v1/jobs/finished").job().home()).isEqualTo("heir");
        leaver.node.close();

        eventually(() -> assertThat(heir.get("/v1/nodes").text()).doesNotContain("leaver"));
        assertThat(heir.get("/v1/jobs").json().get("items").findValuesAsText("id"))
            .containsExactlyInAnyOrder(
                "finished", "clash", "clash@leaver", "running", "queued", "picky");
        assertThat(heir.get("/v1/jobs/finished?home=leaver").job().exitCode()).isEqualTo(7);
        assertThat(heir.get("/v1/jobs/clash?home=leaver").job().id()).isEqualTo("clash@leaver");
        assertThat(heir.finished("running"))
            .extracting(Job::state, Job::node, Job::attempt)
            .containsExactly(JobState.SUCCEEDED, "leaver", 1);
        assertThat(heir.send("DELETE", "/v1/jobs/picky", "", TOKEN).job().state())
            .isEqualTo(JobState.CANCELLED);
      }
    }
  }

  @Test
  void jobThatWentToTheHeirIsNeverAcceptedAgain() throws IOException {
    Path starts = home.resolve("starts");
    JobSpec.Builder once =
        command("sh", "-c", "echo started >>\"$0\"", starts.toString()).id("once");
    String resent = new String(Wire.bytes(once.build()), UTF_8);
    try (TestNode heir = TestNode.start(home, "heir")) {
      try (TestNode leaver = TestNode.start(home, "leaver", heir.joinSetting())) {
        leaver.finished(leaver.submit(once).id());
        leaver.awaitUp(2);
        leaver.submit(command("true").id("picky").require("gpu", "yes"));
        drain(leaver, "leaver");
      }
      try (TestNode back = TestNode.start(home, "leaver", heir.joinSetting())) {
        back.awaitUp(2);
        heir.awaitUp(2);

        assertThat(back.post("/v1/jobs", resent))
            .returns(200, TestNode.Answer::status)
            .returns("heir", answer -> answer.job().home())
            .returns(JobState.SUCCEEDED, answer -> answer.job().state());
        assertThat(back.post("/v1/jobs", resent.replace("started", "other")).status())
            .isEqualTo(409);
        assertThat(back.get("/v1/jobs?home=leaver").json().get("items")).isEmpty();

        drain(heir, "heir");
        assertThat(back.get("/v1/jobs?home=leaver").json().get("items").findValuesAsText("id"))
            .containsExactlyInAnyOrder("once", "picky");
        assertThat(back.post("/v1/jobs", resent).job().home()).isEqualTo("leaver");
      }
    }
    assertThat(starts).hasContent("started");
  }

  @Test
  void gangThatNeedsTheDrainingNodeGoesToTheHeir() {
    try (TestNode heir = TestNode.start(home, "heir");
        TestNode leaver = TestNode.start(home, "leaver", heir.joinSetting())) {
      leaver.awaitUp(2);
      heir.awaitUp(2);
      heir.submit(command("sleep", "600").id("blocker").workers(1).require("node", "heir"));
      heir.awaitState("blocker", JobState.RUNNING);
      leaver.submit(command("true").id("wide").workers(2));

      drain(leaver, "leaver");

      assertThat(heir.get("/v1/jobs/wide").job())
          .returns("heir", Job::home)
          .returns(JobState.QUEUED, Job::state);
      heir.send("DELETE", "/v1/jobs/blocker", "", TOKEN);
    }
  }

  private static void drain(TestNode node, String name) {
    eventually(
        () ->
            assertThat(
                    node.post("/v1/nodes/" + name + "/drain", "").json().path("done").asBoolean())
                .isTrue());
  }
}
