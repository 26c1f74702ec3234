package dev.edgewise.node.server.service;

import static dev.edgewise.api.JobSpec.command;
import static dev.edgewise.node.server.TestNode.TOKEN;
import static dev.edgewise.node.server.TestNode.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Resubmission;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.Failover;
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
      leaver.finished(leaver.submit(command("sh", "-c", "seq 200000; exit 7").id("finished")).id());
      leaver.finished(leaver.submit(command("true").id("clash")).id());
      assertThat(leaver.post("/v1/nodes/nobody/drain", "").status()).isEqualTo(404);
      leaver.submit(
          command(
                  "sh",
                  "-c",
                  "until [ -e \"$0\" ]; do sleep 0.02; done; echo late",
                  gate.toString())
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
        assertThat(heir.post("/v1/nodes/leaver/drain-for-restart", "").detail())
            .contains("draining for good");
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
        assertThat(heir.get("/v1/jobs/finished/logs").text().lines())
            .hasSize(200_000)
            .endsWith("200000");
        assertThat(heir.get("/v1/jobs/running/logs?follow=true").text()).isEqualTo("late\n");
        assertThat(heir.get("/v1/jobs/clash/logs?home=leaver").text()).isEmpty();
        assertThat(resubmit(heir, "clash", "true").json().at("/items/0/id").asText())
            .isEqualTo("clash@leaver");
        assertThat(resubmit(heir, "never-arrived", "true").status()).isEqualTo(410);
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

  @Test
  void resubmissionGoesToTheFirstNodeUnlessThatDrainsWithoutIt() {
    try (TestNode heir = TestNode.start(home, "heir");
        TestNode leaver = TestNode.start(home, "leaver", heir.joinSetting())) {
      leaver.awaitUp(2);
      heir.awaitUp(2);
      assertThat(resubmit(heir, "once", "true").status()).isEqualTo(202);
      assertThat(resubmit(heir, "once", "true").status()).isEqualTo(200);
      assertThat(resubmit(heir, "once", "false").status()).isEqualTo(409);
      assertThat(heir.finished("once").home()).isEqualTo("leaver");
      assertThat(heir.get("/v1/audit?action=job.submit").json().findValuesAsText("node"))
          .containsExactly("leaver");
      assertThat(heir.post("/v1/resubmissions", "{\"sentTo\": \"leaver\"}").detail())
          .contains("either a job or a pipeline");
      assertThat(
              heir.post(
                      "/v1/resubmissions",
                      "{\"sentTo\": \"nobody\", \"job\": {\"id\": \"x\", \"command\": [\"true\"]}}")
                  .detail())
          .contains("first sent to nobody", "out of reach");
      heir.finished(
          heir.submit(command("echo", "guest").id("guest").require("node", "leaver")).id());

      heir.post("/v1/nodes/leaver/drain-for-restart", "");

      TestNode.Answer closed = leaver.post("/v1/jobs", "{\"command\": [\"true\"]}");
      assertThat(Failover.isClosed(closed.status(), closed.detail())).isTrue();
      assertThat(resubmit(heir, "once", "true").status()).isEqualTo(200);
      assertThat(resubmit(heir, "other", "true").status()).isEqualTo(410);

      drain(heir, "leaver");
      closed = leaver.post("/v1/jobs", "{\"command\": [\"true\"]}");
      assertThat(Failover.isClosed(closed.status(), closed.detail())).isTrue();
      leaver.node.close();
      eventually(() -> assertThat(heir.get("/v1/jobs/guest/logs").text()).isEqualTo("guest\n"));
    }
  }

  private static TestNode.Answer resubmit(TestNode through, String id, String program) {
    Resubmission again = new Resubmission("leaver", command(program).id(id).build(), null);
    return through.post(Failover.ROUTE, new String(Wire.bytes(again), UTF_8));
  }

  private static void drain(TestNode node, String name) {
    eventually(
        () ->
            assertThat(
                    node.post("/v1/nodes/" + name + "/drain", "").json().path("done").asBoolean())
                .isTrue());
  }
}
