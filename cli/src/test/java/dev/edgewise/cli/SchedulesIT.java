package dev.edgewise.cli;

import static dev.edgewise.cli.Installation.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.Schedule;
import dev.edgewise.api.ScheduleSpec;
import dev.edgewise.cli.Installation.Result;
import dev.edgewise.cli.faults.FakeClock;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Schedules and jobs for every node, on real nodes whose clocks the test sets. */
class SchedulesIT {
  @TempDir Path scratch;
  private Installation edgewise;

  @BeforeEach
  void install() throws Exception {
    edgewise = new Installation(scratch);
  }

  @AfterEach
  void stop() {
    edgewise.close();
  }

  private StartedNode start(String name, String settings, FakeClock clock) throws IOException {
    List<String> prefix = new ArrayList<>(List.of("env"));
    clock.variables().forEach((variable, value) -> prefix.add(variable + "=" + value));
    return StartedNode.start(edgewise, prefix, scratch, name, settings);
  }

  private static String joinSetting(StartedNode first) throws IOException {
    Matcher address = Pattern.compile("--join ([\\d.:]+)").matcher(first.running().err());
    assertThat(address.find()).isTrue();
    return "join: ['" + address.group(1) + "']";
  }

  private static void set(FakeClock clock, String time) throws IOException {
    clock.set("+" + Duration.between(Instant.now(), Instant.parse(time)).toSeconds());
  }

  private static void awaitSuccess(StartedNode node, String id) {
    patiently().until(() -> node.verb("status", id).out(), text -> text.contains("succeeded"));
  }

  @Test
  void firesOnceAtTheChangeOfTimeThroughAKillAndAClockThatIsSetBack() throws Exception {
    FakeClock clock = new FakeClock(scratch.resolve("clock"));
    Path ledger = scratch.resolve("ledger");
    Path script = Files.writeString(scratch.resolve("job.sh"), "echo $EDGEWISE_JOB_ID >>" + ledger);
    String[] add = {
      "schedule",
      "add",
      "s",
      "--cron",
      "30 2 * * *",
      "--zone",
      "Europe/Berlin",
      "--input",
      "job.sh=" + script,
      "--",
      "sh",
      "job.sh"
    };
    set(clock, "2041-03-30T12:00:00Z");
    StartedNode first = start("home", "", clock);
    assertThat(first.verb(add).succeeded().out()).contains("next: 2041-03-31 03:00+02:00");
    set(clock, "2041-03-31T01:00:05Z");
    awaitSuccess(first, "s-20410331T0100Z");
    first.crash();

    set(clock, "2041-03-30T12:00:00Z");
    try (StartedNode node = start("home", "", clock)) {
      node.verb("schedule", "remove", "s").succeeded();
      assertThat(node.verb(add).succeeded().out()).contains("next: 2041-04-01 02:30+02:00");
      set(clock, "2041-04-03T12:00:00Z");
      awaitSuccess(node, "s-20410403T0030Z");

      assertThat(Files.readAllLines(ledger))
          .containsExactly("s-20410331T0100Z", "s-20410403T0030Z");
      assertThat(node.verb("schedule", "list").err()).contains("2041-04-01T00:30:00Z", "missed");
      assertThat(node.verb("jobs", "--tag", "schedule=s").out()).contains("s-20410331T0100Z");
      assertThat(node.verb("audit").out())
          .contains("schedule.add", "schedule.remove", "s-20410403T0030Z");
    }
  }

  @Test
  void everyNodeGetsAJobAndTheHeirTakesTheScheduleWithItsUpload() throws Exception {
    FakeClock clock = new FakeClock(scratch.resolve("clock"));
    Path script = Files.writeString(scratch.resolve("job.sh"), "echo on $EDGEWISE_NODE");
    set(clock, "2041-06-01T12:00:00Z");
    try (StartedNode a = start("a", "", clock);
        StartedNode b = start("b", joinSetting(a), clock)) {
      patiently().until(() -> a.verb("run", "--require", "node=b", "true").exitCode() == 0);
      String[] run = {
        "run", "--every-node", "--id", "hi", "--input", "job.sh=" + script, "sh", "job.sh"
      };
      assertThat(a.verb(run).succeeded().out().lines())
          .containsExactlyInAnyOrder("a: on a", "b: on b");
      assertThat(a.verb(run).succeeded().err()).contains("hi.b had already ended");

      Files.writeString(script, "echo later on $EDGEWISE_NODE");
      String[] add = {
        "schedule",
        "add",
        "s",
        "--cron",
        "@daily",
        "--every-node",
        "--input",
        "job.sh=" + script,
        "sh",
        "job.sh"
      };
      a.verb(add).succeeded();
      assertThat(b.verb("schedule", "add", "s", "--cron", "@hourly", "true").err())
          .contains("a has a schedule 's' with other content");
      a.verb("drain").succeeded();
      a.crash();
      set(clock, "2041-06-02T00:00:05Z");
      awaitSuccess(b, "s-20410602T0000Z.b");

      assertThat(b.verb("logs", "s-20410602T0000Z.b").out()).isEqualTo("later on b\n");
      patiently()
          .until(() -> b.verb("schedule", "list").out(), list -> list.contains("1 succeeded"));
    }
  }

  @Test
  void javaClientHasTheVerbs() throws Exception {
    Vertx vertx = Vertx.vertx();
    try (StartedNode node = StartedNode.start(edgewise, List.of(), scratch, "home", "")) {
      EdgewiseClient client = EdgewiseClient.connect(vertx, node.url(), StartedNode.TOKEN).await();
      JobSpec job = JobSpec.command("true").build();
      ScheduleSpec spec =
          ScheduleSpec.of("@yearly", job).withZone(ZoneId.of("Asia/Tokyo")).onEveryNode();

      Schedule added = client.addSchedule("s", spec).await();
      assertThat(added.spec()).isEqualTo(spec);
      assertThat(client.schedules().await().items()).containsExactly(added);
      assertThat(client.removeSchedule("s").await()).isEqualTo(added);
      assertThat(client.submitToEveryNode(job.withId("j")).await().items())
          .extracting(Job::id)
          .containsExactly("j.home");
    } finally {
      vertx.close().await();
    }
  }

  @Test
  void tenantsAndRolesAreKeptApartAndMistakesAreNamed() throws Exception {
    try (StartedNode node = StartedNode.start(edgewise, List.of(), scratch, "home", "")) {
      String other =
          node.verb("token", "create", "--role", "submit", "--tenant", "other").out().strip();
      String reader = node.verb("token", "create", "--role", "read").out().strip();
      node.verb("schedule", "add", "mine", "--cron", "@yearly", "true").succeeded();

      assertThat(node.verbWith(other, "schedule", "list").succeeded().out()).doesNotContain("mine");
      assertThat(node.verbWith(reader, "schedule", "list").succeeded().out()).contains("mine");
      assertRefused(node.verbWith(other, "schedule", "remove", "mine"), "no schedule 'mine'");
      assertRefused(
          node.verbWith(other, "schedule", "remove", "mine", "--tenant", "default"),
          "'other' only");
      assertRefused(node.verbWith(reader, "schedule", "remove", "mine"), "role submit");
      assertRefused(node.verb("schedule", "add", "s", "--cron", "* *", "true"), "five fields");
      assertRefused(
          node.verb("schedule", "add", "s", "--cron", "@daily", "--id", "x", "true"),
          "takes no id");
      assertRefused(
          node.verb("submit", "--every-node", "--require", "a=b", "true"), "no node could run");
    }
  }

  private static void assertRefused(Result result, String words) {
    assertThat(result.err()).contains(words);
    assertThat(result.exitCode()).isEqualTo(2);
  }
}
