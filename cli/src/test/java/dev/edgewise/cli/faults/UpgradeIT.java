package dev.edgewise.cli.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The released Edgewise beside this one. {@code .ci/compatibility} builds it, and runs these. */
@Timeout(900)
@EnabledIfSystemProperty(named = "edgewise.released", matches = ".+")
class UpgradeIT {
  private final Path released = Path.of(System.getProperty("edgewise.released"));

  @TempDir Path scratch;

  @Test
  void fleetIsUpgradedOneNodeAtATimeAndKeepsAllThatItHeld() throws Exception {
    Path gate = scratch.resolve("gate");
    Path input = Files.writeString(scratch.resolve("input"), "uploaded\n");
    try (Rig rig = new Rig(scratch)) {
      Path current = rig.installation.launcher;
      Victim hub = rig.coordinator("hub", "slots: 1").of(released).start();
      String linkPort = "--link-port=" + hub.process().linkPort();
      Victim edge = rig.node("edge", "slots: 1").of(released).start(hub.invitationFlag("north"));
      Rig.awaitAllSeeAll(hub, edge);
      String token = hub.api.post("/v1/tokens", Map.of("role", "read")).get("token").asText();
      String invitation = hub.invitationFlag("south");
      run(
          released,
          edge,
          Rig.TOKEN,
          "submit",
          "--id=files",
          "--input=in=" + input,
          "--output=out",
          "--require=node=edge",
          "--",
          "sh",
          "-c",
          "cp in out; echo logged");
      edge.api.awaitState("files", JobState.SUCCEEDED);
      edge.api.submit(JobSpec.command("true").id("gang").workers(2));
      edge.api.awaitState("gang", JobState.SUCCEEDED);
      edge.api.submit(JobSpec.command("true").id("waiting").require("node", "later"));
      edge.api.submit(
          JobSpec.command("sh", "-c", "until [ -e \"$0\" ]; do sleep 0.1; done", gate.toString())
              .id("running")
              .require("node", "hub"));
      edge.api.awaitState("running", JobState.RUNNING);
      List<Job> finished = List.of(edge.api.job("files"), edge.api.job("gang"));

      edge.kill();
      edge.of(current).start();
      Rig.awaitAllSeeAll(hub, edge);
      Files.createFile(gate);
      assertThat(edge.api.awaitState("running", JobState.SUCCEEDED).attempt()).isOne();
      hub.kill();
      hub.of(current).start(linkPort);
      rig.node("later").start(invitation);

      assertThat(edge.api.awaitState("waiting", JobState.SUCCEEDED).node()).isEqualTo("later");
      assertThat(List.of(edge.api.job("files"), edge.api.job("gang"))).isEqualTo(finished);
      assertThat(run(current, edge, token, "logs", "files")).isEqualTo("logged\n");
      run(current, edge, token, "download", "files");
      assertThat(scratch.resolve("out")).hasContent("uploaded\n");
    }
  }

  @Test
  void releasedCommandLineWorksWithThisNode() throws Exception {
    try (Rig rig = new Rig(scratch)) {
      Victim node = rig.node("solo").start();

      assertThat(
              run(
                  released,
                  node,
                  Rig.TOKEN,
                  "run",
                  "--id=j",
                  "--output=made",
                  "--",
                  "sh",
                  "-c",
                  "echo hi | tee made; chmod 755 made"))
          .isEqualTo("hi\n");

      assertThat(scratch.resolve("made")).hasContent("hi\n");
      for (String verb : List.of("jobs", "status j", "explain j", "nodes", "export")) {
        assertThat(run(released, node, Rig.TOKEN, verb.split(" ", -1))).as(verb).contains("solo");
      }
    }
  }

  private String run(Path launcher, Victim node, String token, String... arguments)
      throws IOException, InterruptedException {
    Path errors = scratch.resolve("errors");
    ProcessBuilder verb =
        new ProcessBuilder(
                Stream.concat(Stream.of(launcher.toString()), Stream.of(arguments)).toList())
            .directory(scratch.toFile())
            .redirectError(errors.toFile());
    verb.environment()
        .putAll(
            Map.of(
                "EDGEWISE_URL",
                node.process().url(),
                "EDGEWISE_TOKEN",
                token,
                "EDGEWISE_HOME",
                scratch.toString()));
    Process process = verb.start();
    String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(Files.readString(errors)).isZero();
    return printed;
  }
}
