package dev.edgewise.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.loadtests.load.LoadTarget;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** One agent as server and client. */
final class NomadAgent implements ComparedScheduler {
  private static final int MEGAHERTZ_PER_SLOT = 100;
  private static final String CONFIG =
      """
      bind_addr = "127.0.0.1"
      disable_update_check = true
      log_level = "ERROR"
      advertise { http = "127.0.0.1" rpc = "127.0.0.1" serf = "127.0.0.1" }
      consul { auto_advertise = false server_auto_join = false client_auto_join = false }
      limits { http_max_conns_per_client = 0 }
      server { enabled = true bootstrap_expect = 1 event_buffer_size = 10000 }
      client {
        enabled = true
        network_interface = "lo"
        cpu_total_compute = %d
        gc_max_allocs = 100000
        gc_disk_usage_threshold = 100
        options = { "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault" }
      }
      plugin "raw_exec" { config { enabled = true } }
      """;
  // Without logs, since each task's log collector is one more process.
  private static final String JOB =
      """
      {"Job": {"ID": "%s", "Type": "batch",  "TaskGroups": [{
        "Name": "work", "EphemeralDisk": {"SizeMB": 10},
        "Tasks": [{"Name": "work", "Driver": "raw_exec", "Config": {"command": "/bin/true"},
          "LogConfig": {"Disabled": true, "MaxFiles": 1, "MaxFileSizeMB": 1}, "Resources": {"CPU": %d, "MemoryMB": 32}}]}]}}
      """;

  private final Processes processes = new Processes();

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Map<String, CompletableFuture<String>> open = new ConcurrentHashMap<>();
  private final AtomicLong lastNumber = new AtomicLong();
  private final Process agent;

  NomadAgent(int slots) throws IOException, InterruptedException {
    Path config =
        Files.writeString(
            processes.directory().resolve("agent.hcl"),
            CONFIG.formatted(NODES * slots * MEGAHERTZ_PER_SLOT));
    // Mounts of its own, so that those in the tasks' directories end with it.
    agent =
        processes.start(
            "unshare",
            "--mount",
            "nomad",
            "agent",
            "-config=" + config,
            "-data-dir=" + processes.directory().resolve("data"));
    BufferedReader log = agent.inputReader(UTF_8);
    Processes.awaitLine(log, "Nomad agent started");
    Processes.follow(log.lines(), line -> {}, "nomad-log");
    while (!http.send(request("nodes?index=1").build(), HttpResponse.BodyHandlers.ofString())
        .body()
        .contains("\"Status\":\"ready\"")) {
      if (agent.waitFor(20, TimeUnit.MILLISECONDS)) {
        throw new IOException("Nomad ended before its client was ready");
      }
    }
    Stream<String> events =
        http.send(
                request("event/stream?topic=Allocation").build(),
                HttpResponse.BodyHandlers.ofLines())
            .body();
    Processes.follow(events, this::completeEndedJobs, "nomad-events");
  }

  long pid() {
    return agent.pid();
  }

  @Override
  public LoadTarget target(Work work) {
    return (index, job) -> {
      String id = "job-" + lastNumber.incrementAndGet();
      CompletableFuture<String> ended = new CompletableFuture<>();
      open.put(id, ended);
      return http.sendAsync(
              request("jobs")
                  .POST(HttpRequest.BodyPublishers.ofString(JOB.formatted(id, MEGAHERTZ_PER_SLOT)))
                  .build(),
              HttpResponse.BodyHandlers.ofString())
          .thenCompose(
              answer ->
                  answer.statusCode() == 200
                      ? ended
                      : CompletableFuture.failedFuture(new IOException(answer.body())));
    };
  }

  private void completeEndedJobs(String line) {
    for (JsonNode event : Wire.read(line.getBytes(UTF_8), JsonNode.class).path("Events")) {
      JsonNode allocation = event.at("/Payload/Allocation");
      CompletableFuture<String> job =
          allocation.path("ClientStatus").asText().equals("complete")
              ? open.remove(allocation.path("JobID").asText())
              : null;
      if (job != null) {
        job.complete(line);
      }
    }
  }

  private static HttpRequest.Builder request(String target) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:4646/v1/" + target));
  }

  @Override
  public List<ProcessHandle> processes() {
    return processes.all();
  }

  @Override
  public void close() {
    processes.close();
  }
}
