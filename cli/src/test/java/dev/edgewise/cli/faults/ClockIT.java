package dev.edgewise.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Real nodes whose wall clocks are wrong, and are stepped while they run. */
@Timeout(900)
@EnabledOnOs(OS.LINUX)
class ClockIT {
  private static final Duration LONGEST_RESPONSE = Duration.ofMinutes(15);

  @TempDir Path scratch;

  @Test
  void stepsInASiteLoseNoJobAndKeepItsTimesTrue() throws Exception {
    FakeClock homeClock = new FakeClock(scratch.resolve("home-clock"));
    FakeClock workerClock = new FakeClock(scratch.resolve("worker-clock"));
    try (Rig rig = new Rig(scratch)) {
      Victim home = rig.node("home", "slots: 0", "retention: {age: 30m}").on(homeClock).start();
      Victim worker = rig.node("worker", "slots: 2").on(workerClock).start(home.joinFlag());
      Rig.awaitAllSeeAll(home, worker);
      Path gate = scratch.resolve("gate");
      home.api.submit(
          JobSpec.command("sh", "-c", "until [ -e \"$0\" ]; do sleep 0.1; done", gate.toString())
              .id("long")
              .timeout(Duration.ofMinutes(30)));
      home.api.awaitState("long", JobState.RUNNING);

      for (int hours : List.of(1, -1, 30 * 8_760, -30 * 8_760)) {
        step(worker, workerClock, -hours);
        step(home, homeClock, hours);
        home.api.submit(JobSpec.command("true").id("after" + hours));
        home.api.awaitState("after" + hours, JobState.SUCCEEDED);
      }
      home.kill();
      home.start(worker.joinFlag());
      Files.createFile(gate);

      assertThat(home.api.awaitState("long", JobState.SUCCEEDED).attempt()).isOne();
      assertThat(home.api.jobs())
          .filteredOn(job -> job.spec().requires().isEmpty())
          .hasSize(5)
          .allSatisfy(ClockIT::assertTimesAreTrue);
    }
  }

  @Test
  void fleetFoundedIn1970WorksWithEveryClockAndThenServesHttps() throws Exception {
    FakeClock hubClock = new FakeClock(scratch.resolve("hub-clock"));
    FakeClock edgeClock = new FakeClock(scratch.resolve("edge-clock"));
    hubClock.set("-" + (Instant.now().getEpochSecond() - 60));
    edgeClock.set("+30y");
    try (Rig rig = new Rig(scratch)) {
      Victim hub = rig.coordinator("hub", "slots: 0").on(hubClock).start();
      Victim edge = rig.node("edge").on(edgeClock).start(hub.invitationFlag("north"));
      Rig.awaitAllSeeAll(hub, edge);
      String invitation = hub.invitationFlag("south");

      step(hub, hubClock, 0);
      Victim secure = rig.node("secure", "https: true", "slots: 0").start(invitation);

      hub.api.submit(JobSpec.command("true").id("j"));
      assertTimesAreTrue(hub.api.awaitState("j", JobState.SUCCEEDED));
      Path authority;
      try (Stream<Path> files = Files.walk(secure.directory)) {
        authority = files.filter(file -> file.endsWith("ca.pem")).findFirst().orElseThrow();
      }
      Process curl =
          new ProcessBuilder(
                  "curl",
                  "-sSf",
                  "--noproxy",
                  "*",
                  "--cacert",
                  authority.toString(),
                  secure.process().url() + "/healthz")
              .redirectErrorStream(true)
              .start();
      assertThat(curl.getInputStream()).hasContent("ok\n");
    }
  }

  /** Returns when the node dates a new job by the new time. */
  private static void step(Victim node, FakeClock clock, int hours) throws IOException {
    clock.set("%+dh".formatted(hours));
    Rig.eventually(
        () -> {
          Job probe = node.api.submit(JobSpec.command("true").require("no", "node"));
          assertThat(
                  Duration.between(Instant.now().plus(Duration.ofHours(hours)), probe.submittedAt())
                      .abs())
              .isLessThan(Duration.ofMinutes(10));
        });
  }

  private static void assertTimesAreTrue(Job job) {
    assertThat(Duration.between(job.submittedAt(), job.finishedAt()))
        .as(job.id())
        .isBetween(job.runTime(), LONGEST_RESPONSE);
    assertThat(job.startedAt()).as(job.id()).isBetween(job.submittedAt(), job.finishedAt());
  }
}
