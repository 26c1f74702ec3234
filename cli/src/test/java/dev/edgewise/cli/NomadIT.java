package dev.edgewise.cli;

import static dev.edgewise.cli.Installation.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.cli.Installation.Running;
import dev.edgewise.cli.faults.FakeClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real Nomad agents as a tier. A task costs a thousandth a second. */
@EnabledOnOs(OS.LINUX)
class NomadIT {
  private static final String[] DOCUMENTED = {"submit-job", "read-job", "read-logs"};

  /** A job that runs until its file "ID.end" exists, and exits with 0 when it is told to stop. */
  private static final String POLITE =
      """
      trap 'exit 0' INT TERM
      echo $NOMAD_JOB_ID $NOMAD_ALLOC_ID $$ $PPID >> "$0"
      echo begun
      until [ -e "$0.end" ]; do sleep 0.5; done""";

  /** Where such a job runs. The executor is the process with which Nomad watches it. */
  private record Task(String id, String nomadJob, String allocation, long pid, long executor) {}

  @TempDir Path scratch;

  @ParameterizedTest
  @ValueSource(strings = {"nomad", "nomad-1.9"})
  void textArrivesWholeAndNoJobPausesTheTier(String program) throws Exception {
    try (NomadRig rig = new NomadRig(scratch, program)) {
      Running coordinator = rig.startCoordinator(rig.tokenWith(DOCUMENTED));
      String odd = "${node.unique.id} $${x} %{if a} {{ env \"x\" }} '\\' \n $(id) `id`";
      String quotes = "'".repeat(50_000);
      rig.submit(JobSpec.command("printf", "%s|", quotes, quotes, odd, "").id("long"));
      rig.submit(
          JobSpec.command("printenv", "a.b", "IFS").env("a.b", odd).env("IFS", "x").id("env"));
      rig.submit(JobSpec.command("sh", "-c", "echo $EDGEWISE_ATTEMPT >&2; exit 3").id("three"));
      rig.submit(JobSpec.command("no-such-program").id("absent"));
      Job huge = rig.submit(JobSpec.command("true", "x".repeat(200_000)));

      assertThat(rig.finished("long").state()).isEqualTo(JobState.SUCCEEDED);
      assertThat(rig.log("long")).isEqualTo(String.join("|", quotes, quotes, odd, "", ""));
      assertThat(rig.finished("env").state()).isEqualTo(JobState.SUCCEEDED);
      assertThat(rig.log("env")).isEqualTo(odd + "\nx\n");
      assertThat(rig.finished("three").exitCode()).isEqualTo(3);
      assertThat(rig.log("three")).isEqualTo("1\n");
      assertThat(rig.finished("absent").exitCode()).isEqualTo(127);
      assertThat(rig.job(huge.id()).reason()).contains("takes at most 128KiB of command and env");
      assertThat(coordinator.err()).doesNotContain("takes no jobs");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"nomad", "nomad-1.9"})
  void stopThatWasNotAskedForIsLostAndStartsNothingAgain(String program) throws Exception {
    try (NomadRig rig = new NomadRig(scratch, program)) {
      Running coordinator = rig.startCoordinator(rig.tokenWith(DOCUMENTED));
      Map<String, Task> tasks = new LinkedHashMap<>();
      for (String id :
          List.of("alloc-stop", "restart", "job-stop", "purge", "signal", "crash", "drain")) {
        tasks.put(id, start(rig, id));
      }
      String node = rig.nomad("nodes").at("/0/ID").asText();
      rig.addClient("second");

      // With no coordinator to stop them, Nomad's own further starts are sure to happen.
      coordinator.process().destroyForcibly().waitFor();
      Task stopped = tasks.get("alloc-stop");
      rig.nomad("POST", "allocation/" + stopped.allocation() + "/stop", Map.of());
      rig.nomad(
          "POST", "client/allocation/" + tasks.get("restart").allocation() + "/restart", Map.of());
      rig.nomad("DELETE", "job/" + tasks.get("job-stop").nomadJob(), Map.of());
      rig.nomad("DELETE", "job/" + tasks.get("purge").nomadJob() + "?purge=true", Map.of());
      rig.nomad(
          "POST",
          "client/allocation/" + tasks.get("signal").allocation() + "/signal",
          Map.of("Signal", "SIGTERM"));
      ProcessHandle.of(tasks.get("crash").executor()).orElseThrow().destroyForcibly();
      awaitSecondStart(rig, stopped);
      awaitSecondStart(rig, tasks.get("restart"));
      coordinator = rig.startCoordinator(rig.tokenWith(DOCUMENTED));
      rig.nomad("POST", "node/" + node + "/drain", Map.of("DrainSpec", Map.of("Deadline", -1)));
      rig.finished("drain");
      tasks.put("preempt", start(rig, "preempt"));
      rig.nomad("POST", "jobs", urgentJob());

      SoftAssertions each = new SoftAssertions();
      for (String id : tasks.keySet()) {
        Job job = rig.finished(id);
        each.assertThat(job.state()).as("%s: %s", id, job.reason()).isEqualTo(JobState.LOST);
        each.assertThat(Files.readAllLines(scratch.resolve(id))).as(id).hasSize(1);
      }
      each.assertAll();
      assertThat(coordinator.err()).doesNotContain("takes no jobs");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"nomad", "nomad-1.9"})
  void deadClientOrServerEndsTheAttemptAndItsBill(String program) throws Exception {
    try (NomadRig rig = new NomadRig(scratch, program)) {
      String eligibility = "node/" + rig.nomad("nodes").at("/0/ID").asText() + "/eligibility";
      rig.nomad("POST", eligibility, Map.of("Eligibility", "ineligible"));
      Running client = rig.addClient("second");
      Running coordinator = rig.startCoordinator(rig.tokenWith(DOCUMENTED));
      start(rig, "stranded");
      rig.nomad("POST", eligibility, Map.of("Eligibility", "eligible"));

      client.process().destroyForcibly();

      assertThat(rig.finished("stranded").reason()).contains("lost touch with the client");
      awaitNothingRented(rig);
      assertThat(scratch.resolve("stranded")).content().hasLineCount(1);
      assertThat(rig.log("stranded")).startsWith("begun\n[edgewise: its output could not be read");
      assertThat(coordinator.err()).doesNotContain("takes no jobs");

      start(rig, "unheard");
      rig.server.process().destroy();

      assertThat(rig.finished("unheard"))
          .returns(JobState.LOST, Job::state)
          .matches(job -> job.reason().contains("no news of it for 20s"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"nomad", "nomad-1.9"})
  void outputThatTheTokenMayNotReadIsReported(String program) throws Exception {
    try (NomadRig rig = new NomadRig(scratch, program)) {
      Running coordinator = rig.startCoordinator(rig.tokenWith("submit-job", "read-job"));

      Job job = rig.finished(rig.submit(JobSpec.command("echo", "hello")).id());

      assertThat(job.state()).as(job.reason()).isEqualTo(JobState.SUCCEEDED);
      assertThat(List.of(rig.log(job.id()), String.valueOf(job.reason()), coordinator.err()))
          .allMatch(text -> text.contains("NOMAD_TOKEN lacks the capability read-logs"));
    }
  }

  @Test
  void jobOutlivesARestartAndCancelOrTimeoutStopsIt() throws Exception {
    try (NomadRig rig = new NomadRig(scratch, "nomad")) {
      Running coordinator = rig.startCoordinator(rig.tokenWith(DOCUMENTED));
      Task task = start(rig, "long");
      coordinator.process().destroyForcibly().waitFor();
      rig.startCoordinator(rig.tokenWith(DOCUMENTED));
      patiently().until(() -> rig.log("long").equals("begun\n"));
      assertThat(rig.hub("jobs/long/explain").out()).contains("running in the tier central");

      rig.hub("DELETE", "jobs/long", Map.of());
      Job endless = rig.submit(JobSpec.command("yes").timeout(Duration.ofSeconds(1)));

      assertThat(rig.finished(endless.id()).state()).isEqualTo(JobState.TIMED_OUT);
      awaitNothingRented(rig);
      patiently()
          .until(() -> ProcessHandle.of(task.pid()).flatMap(p -> p.info().command()).isEmpty());
      assertThat(scratch.resolve("long")).content().hasLineCount(1);
      assertThat(rig.nomad("jobs")).isEmpty();
    }
  }

  @Test
  void stepsOfTheCoordinatorsClockLoseNoJobAndBillOnlyTimeThatPassed() throws Exception {
    FakeClock clock = new FakeClock(scratch.resolve("clock"));
    try (NomadRig rig = new NomadRig(scratch, "nomad")) {
      Map<String, String> variables = new HashMap<>(rig.tokenWith(DOCUMENTED));
      variables.putAll(clock.variables());
      Running coordinator = rig.startCoordinator(variables);
      long began = System.nanoTime();
      rig.submit(polite("steady").timeout(Duration.ofMinutes(30)));
      patiently().until(() -> rig.job("steady").state() == JobState.RUNNING);

      for (String offset : List.of("+1h", "-1h", "+30y", "-30y")) {
        String before = paidUntil(rig);
        clock.set(offset);
        // The lease's end is shown on the wall clock, and its renewals never reach the next hour.
        patiently().until(() -> !paidUntil(rig).equals(before));
        assertThat(rig.finished(rig.submit(JobSpec.command("true")).id()).state())
            .isEqualTo(JobState.SUCCEEDED);
      }
      coordinator.process().destroyForcibly().waitFor();
      clock.set("+1h");
      rig.startCoordinator(variables);
      patiently().until(() -> rig.log("steady").equals("begun\n"));
      clock.set("-1h");
      Files.createFile(scratch.resolve("steady.end"));

      Job job = rig.finished("steady");
      assertThat(job.state()).as(job.reason()).isEqualTo(JobState.SUCCEEDED);
      awaitNothingRented(rig);
      double spent =
          rig.hub("spend?days=2").json().findValues("cost").stream()
              .mapToDouble(JsonNode::asDouble)
              .sum();
      // At most two tasks ran at once.
      assertThat(spent * 1_000)
          .isBetween(job.runTime().toMillis() / 1e3, 2 * (System.nanoTime() - began) / 1e9);
    }
  }

  private static String paidUntil(NomadRig rig) throws IOException, InterruptedException {
    return rig.hub("spend").json().at("/machines/0/paidUntil").asText().split(":", 2)[0];
  }

  private JobSpec.Builder polite(String id) {
    return JobSpec.command("sh", "-c", POLITE, scratch.resolve(id).toString()).id(id).retries(0);
  }

  private Task start(NomadRig rig, String id) throws IOException, InterruptedException {
    rig.submit(polite(id));
    patiently().until(() -> rig.log(id).equals("begun\n"));
    String[] words = Files.readString(scratch.resolve(id)).strip().split(" ", -1);
    return new Task(id, words[0], words[1], Long.parseLong(words[2]), Long.parseLong(words[3]));
  }

  private static void awaitSecondStart(NomadRig rig, Task task) {
    patiently()
        .until(
            () ->
                rig
                        .nomad("job/" + task.nomadJob() + "/allocations")
                        .findValuesAsText("Type")
                        .stream()
                        .filter("Started"::equals)
                        .count()
                    > 1);
  }

  private static void awaitNothingRented(NomadRig rig) {
    patiently().until(() -> rig.hub("spend").json().get("machines").isEmpty());
  }

  /** It needs nearly all of a client's memory. */
  private static JsonNode urgentJob() throws IOException {
    return Wire.mapper()
        .readTree(
            """
            {"Job": {"ID": "urgent", "Type": "batch", "Priority": 90, "TaskGroups": [{"Name": "g",
              "Tasks": [{"Name": "t", "Driver": "raw_exec", "Config": {"command": "/bin/true"},
                         "Resources": {"MemoryMB": 1000}}]}]}}""");
  }
}
