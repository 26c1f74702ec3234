package dev.edgewise.cli;

import static dev.edgewise.cli.Installation.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.edgewise.cli.Installation.Result;
import dev.edgewise.cli.Installation.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A real Nomad agent as a tier. All of it runs in a network namespace that has only loopback. */
@EnabledOnOs(OS.LINUX)
class NomadIT {
  private static final String AGENT =
      """
      bind_addr = "127.0.0.1"
      disable_update_check = true
      log_level = "WARN"
      advertise { http = "127.0.0.1" rpc = "127.0.0.1" serf = "127.0.0.1" }
      consul { auto_advertise = false server_auto_join = false client_auto_join = false }
      server { enabled = true bootstrap_expect = 1 }
      client {
        enabled = true
        network_interface = "lo"
        cpu_total_compute = 4000
        options = { "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault" }
      }
      plugin "raw_exec" { config { enabled = true } }
      """;
  private static final String COORDINATOR =
      """
      slots: 0
      cloud:
        exchangeRate: 1h
        budget: 100
        tiers:
        - name: central
          cap: 4
          nomad: {url: 'http://127.0.0.1:4646', driver: raw_exec}
          machines: [{name: task, price: 3.6, startup: 1s, memory: 64MiB}]
      """;

  @TempDir Path scratch;
  private Installation edgewise;
  private Running agent;

  @Test
  void jobsRunThereWithResultsLogsAndCancel() throws Exception {
    assumeTrue(
        new ProcessBuilder("sh", "-c", "command -v nomad && unshare -nm ip link set lo up")
                .start()
                .waitFor()
            == 0,
        "this needs nomad on the PATH, and the right to make namespaces");
    try (Installation installed = new Installation(scratch)) {
      edgewise = installed;
      // With mounts of its own too, since Nomad makes some in each task's directory.
      agent =
          edgewise.startProgram(
              Map.of(),
              List.of(
                  "unshare",
                  "-nm",
                  "sh",
                  "-c",
                  "ip link set lo up && exec \"$@\"",
                  "sh",
                  "nomad",
                  "agent",
                  "-config=" + Files.writeString(scratch.resolve("agent.hcl"), AGENT),
                  "-data-dir=" + scratch.resolve("nomad")));
      patiently()
          .until(
              () ->
                  agent.out().contains("Nomad agent started")
                      && inside("nomad", "node", "status").finish().out().contains("ready"));
      Running coordinator = startCoordinator();

      Result ran =
          verb(
              "run",
              "-e",
              "ODD=${node.unique.id} 'x'",
              "--",
              "sh",
              "-c",
              "echo \"$ODD %{a} ${EDGEWISE_ATTEMPT}\"; echo oops >&2; exit 3");
      assertThat(ran)
          .extracting(Result::exitCode, Result::out)
          .containsExactly(3, "${node.unique.id} 'x' %{a} 1\noops\n");

      Path starts = scratch.resolve("starts");
      verb(
              "submit",
              "--id",
              "long",
              "--",
              "sh",
              "-c",
              "echo $$ >> " + starts + "; echo begun; exec sleep 600")
          .succeeded();
      patiently().until(() -> verb("logs", "long").out().equals("begun\n"));
      ProcessHandle task =
          ProcessHandle.of(Long.parseLong(Files.readString(starts).strip())).orElseThrow();
      coordinator.process().destroyForcibly().waitFor();
      startCoordinator();
      patiently().until(() -> verb("logs", "long").out().equals("begun\n"));
      assertThat(verb("explain", "long").out()).contains("running in the tier central");

      verb("cancel", "long").succeeded();
      patiently()
          .until(
              () ->
                  task.info().command().isEmpty()
                      && verb("spend", "--json").json().get("machines").isEmpty());
      assertThat(Files.readAllLines(starts)).hasSize(1);
      assertThat(inside("nomad", "job", "status").finish().out()).contains("No running jobs");
      assertThat(verb("spend", "--days", "2").out()).containsPattern("central +default +0\\.[0-2]");
      agent.process().destroy();
      agent.finish();
    }
  }

  private Running startCoordinator() throws IOException {
    Running coordinator =
        inside(
            edgewise.launcher.toString(),
            "coordinator",
            "--config",
            Files.writeString(scratch.resolve("hub.yaml"), COORDINATOR).toString());
    patiently()
        .until(() -> coordinator.err().contains("is ready") || !coordinator.process().isAlive());
    assertThat(coordinator.err()).contains("is ready");
    return coordinator;
  }

  private Result verb(String... arguments) throws IOException, InterruptedException {
    return inside(
            Stream.concat(Stream.of(edgewise.launcher.toString()), Stream.of(arguments))
                .toArray(String[]::new))
        .finish();
  }

  private Running inside(String... command) throws IOException {
    return edgewise.startProgram(
        Map.of(),
        Stream.concat(
                Stream.of("nsenter", "-n", "-t", Long.toString(agent.process().pid())),
                Stream.of(command))
            .toList());
  }
}
