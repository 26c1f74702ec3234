package dev.edgewise.coordinator.cloud;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.config.CloudConfig;
import dev.edgewise.node.protocol.Order;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The few routes of Nomad's HTTP API that one batch job needs. Every call blocks. */
final class NomadApi {
  private static final String TASK = "job";
  private static final int TIMEOUT_MS = 10_000;
  private static final int MAX_ANSWER_BYTES = 1 << 20;
  private static final long MEBIBYTE = 1 << 20;

  /** Nomad answered, and did not do it. */
  static final class Refused extends IOException {
    private static final long serialVersionUID = 1;
    final int status;

    Refused(int status, String words) {
      super("Nomad answered " + status + ": " + words);
      this.status = status;
    }
  }

  /** A job's one allocation. The exit code is absent if its task never ended by itself. */
  record Task(
      String allocation,
      boolean started,
      boolean over,
      @Nullable Integer exitCode,
      String lastEvent) {}

  private final CloudConfig.Nomad cluster;

  NomadApi(CloudConfig.Nomad cluster) {
    this.cluster = cluster;
  }

  void register(String id, Order order, CloudConfig.Type type) throws IOException {
    Map<String, Object> config = new HashMap<>(cluster.config());
    // Nomad expands ${...} and %{...} in arguments and variables, so users' text travels encoded.
    config.put("command", "/bin/sh");
    config.put("args", List.of("-c", "eval \"$(echo $EDGEWISE_SCRIPT | base64 -d)\""));
    Map<String, Object> task =
        Map.of(
            "Name",
            TASK,
            "Driver",
            cluster.driver(),
            "Config",
            config,
            "Env",
            Map.of(
                "EDGEWISE_SCRIPT",
                Base64.getEncoder().encodeToString(script(order).getBytes(UTF_8))),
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

  /** Returns nothing while the job has no allocation, and refuses with 404 if there is no job. */
  Optional<Task> task(String id) throws IOException {
    JsonNode allocation = json("GET", "/v1/job/" + id + "/allocations?", null).path(0);
    if (allocation.isMissingNode()) {
      json("GET", "/v1/job/" + id + "/summary?", null);
      return Optional.empty();
    }
    JsonNode state = allocation.path("TaskStates").path(TASK);
    Integer exitCode = null;
    boolean started = false;
    String lastEvent = allocation.path("ClientDescription").asText();
    for (JsonNode event : state.path("Events")) {
      String kind = event.path("Type").asText();
      started |= kind.equals("Started");
      if (kind.equals("Terminated")) {
        int signal = event.path("Signal").asInt();
        exitCode = signal > 0 ? 128 + signal : event.path("ExitCode").asInt();
      } else if (!kind.equals("Not Restarting")) {
        lastEvent = event.path("DisplayMessage").asText();
      }
    }
    return Optional.of(
        new Task(
            allocation.path("ID").asText(),
            started,
            Set.of("complete", "failed", "lost").contains(allocation.path("ClientStatus").asText()),
            exitCode,
            lastEvent));
  }

  /** Copies the task's output from an offset on, and counts it there. */
  void copyLog(Task task, AtomicLong offset, OutputStream log) throws IOException {
    try (InputStream in =
        open(
            "GET",
            "/v1/client/fs/logs/%s?task=%s&type=stdout&plain=true&origin=start&offset=%d"
                .formatted(URLEncoder.encode(task.allocation(), UTF_8), TASK, offset.get()),
            null)) {
      byte[] buffer = new byte[1 << 16];
      for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
        log.write(buffer, 0, read);
        offset.addAndGet(read);
      }
    }
  }

  void stop(String id, boolean purge) throws IOException {
    json("DELETE", "/v1/job/" + id + "?purge=" + purge, null);
  }

  private static String script(Order order) {
    Map<String, String> variables = new TreeMap<>(order.spec().env());
    variables.put("EDGEWISE_JOB_ID", requireNonNull(order.spec().id()));
    variables.put("EDGEWISE_ATTEMPT", Integer.toString(order.attempt()));
    // Through a second shell, as env would take a program with '=' in its name for a variable.
    return Stream.of(
            variables.entrySet().stream().map(Object::toString),
            Stream.of("/bin/sh", "-c", "exec \"$@\"", "sh"),
            order.spec().command().stream())
        .flatMap(words -> words)
        .map(word -> "'" + word.replace("'", "'\\''") + "'")
        .collect(Collectors.joining(" ", "exec 2>&1; unset EDGEWISE_SCRIPT; exec env -- ", ""));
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
