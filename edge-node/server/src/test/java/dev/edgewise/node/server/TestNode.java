package dev.edgewise.node.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.TypedInput;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.server.config.ConfigLoader;
import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.server.config.NodeSettings;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/** A real node in the test's JVM, on free loopback ports, and plain HTTP to talk to it. */
public final class TestNode implements AutoCloseable {
  public static final String TOKEN = "test-token";
  public static final Duration PATIENCE = Duration.ofSeconds(60);

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** An HTTP answer. */
  public record Answer(int status, HttpHeaders headers, String text) {
    public JsonNode json() {
      return Wire.read(text.getBytes(UTF_8), JsonNode.class);
    }

    public Job job() {
      assertThat(status).as(text).isLessThan(300);
      return Wire.read(text.getBytes(UTF_8), Job.class);
    }

    public String detail() {
      assertThat(headers.firstValue("Content-Type")).hasValue("application/problem+json");
      return json().get("detail").asText();
    }
  }

  public final Node node;

  public TestNode(Node node) {
    this.node = node;
  }

  /** Starts a node of one slot. The settings are lines of its config file. */
  public static TestNode start(Path directory, String name, String... settings) {
    return new TestNode(Node.start(settings(directory, name, settings), TOKEN));
  }

  public static NodeConfig config(Path directory, String name, String... settings) {
    return settings(directory, name, settings).node();
  }

  public static NodeSettings settings(Path directory, String name, String... settings) {
    ObjectNode flags =
        Wire.mapper()
            .createObjectNode()
            .put("name", name)
            .put("slots", 1)
            .put("httpPort", 0)
            .put("clusterPort", 0);
    TypedInput yaml = TypedInput.forUntyped(new YAMLMapper());
    Stream.of(settings)
        .forEach(line -> flags.setAll((ObjectNode) yaml.parse(line.getBytes(UTF_8))));
    return ConfigLoader.load(null, flags, Map.of("EDGEWISE_HOME", directory.toString()));
  }

  public static void eventually(ThrowingRunnable assertion) {
    await().atMost(PATIENCE).pollInterval(Duration.ofMillis(20)).untilAsserted(assertion);
  }

  /** Returns the setting with which another node joins this one's site. */
  public String joinSetting() {
    return "join: ['" + node.clusterAddress() + "']";
  }

  public void awaitUp(int count) {
    eventually(
        () ->
            assertThat(get("/v1/nodes").json().findValuesAsText("state"))
                .filteredOn("up"::equals)
                .hasSize(count));
  }

  public Job submit(JobSpec.Builder job) {
    return post("/v1/jobs", new String(Wire.bytes(job.build()), UTF_8)).job();
  }

  public Job finished(String id) {
    Job job = get("/v1/jobs/" + id + "?wait=60s").job();
    assertThat(job.state().isFinal()).as("%s is final", job).isTrue();
    return job;
  }

  public void awaitState(String id, JobState state) {
    eventually(() -> assertThat(get("/v1/jobs/" + id).job().state()).isEqualTo(state));
  }

  public Answer get(String path) {
    return send("GET", path, "", TOKEN);
  }

  public Answer post(String path, String body) {
    return send("POST", path, body, TOKEN);
  }

  public Answer send(String method, String path, String body, String token) {
    HttpResponse<String> response =
        HTTP.sendAsync(request(method, path, body, token), HttpResponse.BodyHandlers.ofString())
            .join();
    return new Answer(response.statusCode(), response.headers(), response.body());
  }

  /** Returns the lines of an answer as they arrive. */
  public Iterator<String> stream(String path) {
    return HTTP.sendAsync(request("GET", path, "", TOKEN), HttpResponse.BodyHandlers.ofLines())
        .join()
        .body()
        .iterator();
  }

  private HttpRequest request(String method, String path, String body, String token) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(node.url() + path))
            .timeout(PATIENCE.multipliedBy(2))
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    return (token == null ? request : request.header("Authorization", "Bearer " + token)).build();
  }

  @Override
  public void close() {
    node.close();
  }
}
