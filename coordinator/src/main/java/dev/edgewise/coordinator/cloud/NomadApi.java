package dev.edgewise.coordinator.cloud;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.core.cloud.CloudConfig;
import dev.edgewise.node.model.run.Assignment;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** The few routes of Nomad's HTTP API that one batch job needs. Every call blocks. */
final class NomadApi {
  private static final String TASK = "job";
  private static final int TIMEOUT_MS = 10_000;
  private static final int MAX_ANSWER_BYTES = 4 << 20;
  private static final long MEBIBYTE = 1 << 20;

  /** Nomad answered, and did not do it. */
  static final class Refused extends IOException {
    private static final long serialVersionUID = 1;
    final int status;

    Refused(int status, String words) {
      super("Nomad answered " + status + ": " + words);
      this.status = status;
    }

    /** A denial that a server passes on from a client can come with the status 500. */
    boolean isDenial() {
      return status == 403 || String.valueOf(getMessage()).contains("Permission denied");
    }
  }

  private final CloudConfig.Nomad cluster;

  NomadApi(CloudConfig.Nomad cluster) {
    this.cluster = cluster;
  }

  static String inWords(Throwable failure) {
    return failure instanceof Refused
        ? String.valueOf(failure.getMessage())
        : "Nomad is out of reach: " + failure.getMessage();
  }

  void register(String id, Assignment assignment, CloudConfig.Type type) throws IOException {
    Map<String, Object> config = new HashMap<>(cluster.config());
    NomadScript script = NomadScript.of(assignment);
    config.put("command", "/bin/sh");
    config.put("args", script.arguments());
    Map<String, Object> task =
        Map.of(
            "Name",
            TASK,
            "Driver",
            cluster.driver(),
            "Config",
            config,
            "Env",
            script.variables(),
            "Resources",
            Map.of("CPU", type.cpu(), "MemoryMB", type.memory().bytes() / MEBIBYTE));
    // Retries are the home's to count, so Nomad must make none of its own.
    Map<String, Object> group =
        Map.of(
            "Name",
            TASK,
            "Tasks",
            List.of(task),
            "RestartPolicy",
            Map.of("Attempts", 0, "Mode", "fail"),
            "ReschedulePolicy",
            Map.of("Attempts", 0, "Unlimited", false),
            "Disconnect",
            Map.of("Replace", false));
    json(
        "POST",
        "/v1/jobs?",
        Wire.bytes(
            Map.of(
                "Job",
                Map.of(
                    "ID",
                    id,
                    "Type",
                    "batch",
                    "Datacenters",
                    List.of("*"),
                    "TaskGroups",
                    List.of(group)))));
  }

  /**
   * Returns the task of the given allocation, or with none given, of the job's first. Any other is
   * a replacement that Nomad has made by itself.
   */
  Optional<NomadAllocation> task(String id, @Nullable String allocation) throws IOException {
    return StreamSupport.stream(
            json("GET", "/v1/job/" + id + "/allocations?", null).spliterator(), false)
        .filter(each -> allocation == null || allocation.equals(each.path("ID").asText()))
        .min(Comparator.comparingLong(each -> each.path("CreateIndex").asLong()))
        .map(each -> NomadAllocation.of(each, TASK));
  }

  /** Refuses with 404 if there is no such job. */
  boolean isStopped(String id) throws IOException {
    return json("GET", "/v1/job/" + id + "?", null).path("Stop").asBoolean();
  }

  /**
   * Adds the allocation's id to the job's name, so that the script exits in any other allocation.
   * The name is the one thing that a task sees and that Nomad changes without stopping the task.
   */
  void pin(String id, NomadAllocation task) throws IOException {
    JsonNode found = json("GET", "/v1/job/" + id + "?", null);
    // A job of an older release has no such script, and must not be given a reason to run again.
    if (found instanceof ObjectNode job
        && job.path("Version").asLong() == 0
        && !job.path("Stop").asBoolean()
        && job.at("/TaskGroups/0/Tasks/0/Env").has(NomadScript.FIRST_VARIABLE)) {
      job.put("Name", id + "-" + task.allocation());
      json(
          "POST",
          "/v1/jobs?",
          Wire.bytes(
              Map.of(
                  "Job", job, "EnforceIndex", true, "JobModifyIndex", job.path("JobModifyIndex"))));
    }
  }

  /** Opens the task's output from an offset on. */
  InputStream output(NomadAllocation task, long offset) throws IOException {
    return open(
        "GET",
        "/v1/client/fs/logs/%s?task=%s&type=stdout&plain=true&origin=start&offset=%d"
            .formatted(URLEncoder.encode(task.allocation(), UTF_8), TASK, offset),
        null);
  }

  /** Returns the bytes of memory that an allocation holds. Under cgroup v2, Nomad gives no RSS. */
  long memoryBytes(String allocation) throws IOException {
    JsonNode memory =
        json("GET", "/v1/client/allocation/" + allocation + "/stats?", null)
            .at("/ResourceUsage/MemoryStats");
    return Math.max(memory.path("RSS").asLong(), memory.path("Usage").asLong());
  }

  void stop(String id, boolean purge) throws IOException {
    json("DELETE", "/v1/job/" + id + "?purge=" + purge, null);
  }

  private JsonNode json(String method, String target, byte @Nullable [] body) throws IOException {
    try (InputStream in = open(method, target, body)) {
      return Wire.mapper().readTree(in.readNBytes(MAX_ANSWER_BYTES));
    }
  }

  private InputStream open(String method, String target, byte @Nullable [] body)
      throws IOException {
    URI uri =
        URI.create(cluster.url())
            .resolve(
                target + (cluster.namespace() == null ? "" : "&namespace=" + cluster.namespace()));
    HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
    connection.setRequestMethod(method);
    connection.setConnectTimeout(TIMEOUT_MS);
    connection.setReadTimeout(TIMEOUT_MS);
    connection.setInstanceFollowRedirects(false);
    Optional.ofNullable(System.getenv("NOMAD_TOKEN"))
        .ifPresent(token -> connection.setRequestProperty("X-Nomad-Token", token));
    if (body != null) {
      connection.setDoOutput(true);
      try (OutputStream out = connection.getOutputStream()) {
        out.write(body);
      }
    }
    if (connection.getResponseCode() != 200) {
      try (InputStream words =
          requireNonNullElse(connection.getErrorStream(), InputStream.nullInputStream())) {
        throw new Refused(
            connection.getResponseCode(), new String(words.readNBytes(300), UTF_8).strip());
      }
    }
    return connection.getInputStream();
  }
}
