package dev.edgewise.cli;

import static dev.edgewise.cli.Installation.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.cli.Installation.Result;
import dev.edgewise.cli.Installation.Running;
import dev.edgewise.cli.faults.Namespace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Real Nomad agents with ACLs, and a coordinator, in a network namespace that has only loopback.
 */
final class NomadRig implements AutoCloseable {
  private static final String AGENT =
      """
      name = "%s"
      bind_addr = "127.0.0.1"
      disable_update_check = true
      log_level = "WARN"
      ports { http = %d rpc = %d serf = %d }
      advertise { http = "127.0.0.1" rpc = "127.0.0.1" serf = "127.0.0.1" }
      consul { auto_advertise = false server_auto_join = false client_auto_join = false }
      acl { enabled = true }
      server {
        enabled = %b
        bootstrap_expect = 1
        min_heartbeat_ttl = "3s"
        heartbeat_grace = "7s"
        default_scheduler_config { preemption_config { batch_scheduler_enabled = true } }
      }
      client {
        enabled = true
        servers = ["127.0.0.1:4647"]
        network_interface = "lo"
        cpu_total_compute = 4000
        memory_total_mb = 1024
        options = { "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault" }
      }
      plugin "raw_exec" { config { enabled = true } }
      """;
  private static final String COORDINATOR =
      """
      slots: 0
      cloud:
        exchangeRate: 1h
        budget: 2
        tiers:
        - name: central
          cap: 12
          joinWithin: 20s
          lease: 20s
          nomad: {url: 'http://127.0.0.1:4646', driver: raw_exec}
          machines: [{name: task, price: 3.6, startup: 1s, memory: 64MiB}]
      """;
  private static final String TOKEN = "5e1d7a52-0c4b-4f6e-9d1a-7b3c2e8f4a60";
  private static final int SERVER_PORT = 4646;

  final Running server;
  private final Path scratch;
  private final String program;
  private final Namespace network;
  private final OwnCgroups cgroups;
  private final Installation edgewise;
  private int agents;

  /** Starts one agent, named "first", as both server and client. */
  NomadRig(Path scratch, String program) throws IOException, InterruptedException {
    assumeTrue(
        new ProcessBuilder("sh", "-c", "command -v $0 && command -v curl", program)
                .start()
                .waitFor()
            == 0,
        "this needs curl and " + program + " on the PATH");
    this.scratch = scratch;
    this.program = program;
    edgewise = new Installation(scratch);
    edgewise.environment.put("EDGEWISE_TOKEN", TOKEN);
    network = new Namespace();
    cgroups = new OwnCgroups();
    server = startAgent("first");
    patiently()
        .ignoreExceptions()
        .until(
            () -> nomad("POST", "acl/bootstrap", Map.of("BootstrapSecret", TOKEN)).has("SecretID"));
    awaitClients();
  }

  Running addClient(String name) throws IOException {
    Running client = startAgent(name);
    awaitClients();
    return client;
  }

  /** Returns the variable that gives a coordinator just these capabilities. */
  Map<String, String> tokenWith(String... capabilities) throws IOException, InterruptedException {
    String name = String.join("-", capabilities);
    String rules = "namespace \"default\" { capabilities = %s }".formatted(Wire.tree(capabilities));
    nomad("POST", "acl/policy/" + name, Map.of("Name", name, "Rules", rules));
    JsonNode token =
        nomad("POST", "acl/token", Map.of("Type", "client", "Policies", List.of(name)));
    return Map.of("NOMAD_TOKEN", token.get("SecretID").asText());
  }

  Running startCoordinator(Map<String, String> variables) throws IOException {
    Path config = Files.writeString(scratch.resolve("hub.yaml"), COORDINATOR);
    Running coordinator =
        inside(variables, edgewise.launcher.toString(), "coordinator", "--config=" + config);
    patiently()
        .until(() -> coordinator.err().contains("is ready") || !coordinator.process().isAlive());
    assertThat(coordinator.err()).contains("is ready");
    return coordinator;
  }

  JsonNode nomad(String method, String route, Object body)
      throws IOException, InterruptedException {
    return curl(SERVER_PORT, method, route, body).json();
  }

  JsonNode nomad(String route) throws IOException, InterruptedException {
    return nomad("GET", route, Map.of());
  }

  Result hub(String method, String route, Object body) throws IOException, InterruptedException {
    return curl(7700, method, route, body);
  }

  Result hub(String route) throws IOException, InterruptedException {
    return hub("GET", route, Map.of());
  }

  Job submit(JobSpec.Builder job) throws IOException, InterruptedException {
    return Wire.mapper().convertValue(hub("POST", "jobs", job.build()).json(), Job.class);
  }

  Job job(String id) throws IOException, InterruptedException {
    return Wire.mapper().convertValue(hub("jobs/" + id).json(), Job.class);
  }

  Job finished(String id) throws IOException, InterruptedException {
    patiently().until(() -> job(id).state().isFinal());
    return job(id);
  }

  String log(String id) throws IOException, InterruptedException {
    return hub("jobs/" + id + "/logs").out();
  }

  private Running startAgent(String name) throws IOException {
    int port = SERVER_PORT + 10 * agents++;
    String config = AGENT.formatted(name, port, port + 1, port + 2, port == SERVER_PORT);
    // With mounts of its own too, since Nomad makes some in each task's directory.
    return inside(
        Map.of(),
        Stream.concat(
                cgroups.prefix().stream(),
                Stream.of(
                    program,
                    "agent",
                    "-config=" + Files.writeString(scratch.resolve(name + ".hcl"), config),
                    "-data-dir=" + scratch.resolve(name)))
            .toArray(String[]::new));
  }

  private void awaitClients() {
    patiently()
        .until(
            () ->
                nomad("nodes").findValuesAsText("Status").stream().filter("ready"::equals).count()
                    == agents);
  }

  private Result curl(int port, String method, String route, Object body)
      throws IOException, InterruptedException {
    Path request = Files.write(Files.createTempFile(scratch, "request", ""), Wire.bytes(body));
    Result answer =
        inside(
                Map.of(),
                "curl",
                "--silent",
                "--fail-with-body",
                "-X" + method,
                "-HAuthorization: Bearer " + TOKEN,
                "-HContent-Type: application/json",
                "--data-binary",
                method.equals("POST") ? "@" + request : "",
                "http://127.0.0.1:%d/v1/%s".formatted(port, route))
            .finish();
    assertThat(answer.exitCode()).as("%s %s: %s", method, route, answer.out()).isZero();
    return answer;
  }

  private Running inside(Map<String, String> variables, String... command) throws IOException {
    return edgewise.startProgram(
        variables, Stream.concat(network.prefix().stream(), Stream.of(command)).toList());
  }

  @Override
  public void close() throws IOException {
    edgewise.close();
    network.close();
    cgroups.close();
  }
}
