package dev.edgewise.cli.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.Page;
import dev.edgewise.api.internal.Wire;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** One node's HTTP API. The ledger hears of every job in an answer. No answer is an IOException. */
final class Api {
  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  private final Supplier<String> url;
  private final Ledger ledger;

  Api(Supplier<String> url, Ledger ledger) {
    this.url = url;
    this.ledger = ledger;
  }

  HttpResponse<byte[]> offer(JobSpec job) throws IOException, InterruptedException {
    HttpResponse<byte[]> answer = send("POST", "/v1/jobs", Wire.bytes(job));
    if (answer.statusCode() < 300) {
      ledger.acknowledged(Wire.read(answer.body(), Job.class));
    }
    return answer;
  }

  Job submit(JobSpec.Builder job) throws IOException, InterruptedException {
    return job(offer(job.build()));
  }

  Job job(String id) throws IOException, InterruptedException {
    return job(get("/v1/jobs/" + id));
  }

  Job cancel(String id) throws IOException, InterruptedException {
    return job(send("DELETE", "/v1/jobs/" + id, new byte[0]));
  }

  Job awaitState(String id, JobState state) throws IOException, InterruptedException {
    Rig.eventually(() -> assertThat(job(id)).returns(state, Job::state));
    return job(id);
  }

  /** Returns the jobs of every home that answers. */
  List<Job> jobs() throws IOException, InterruptedException {
    List<Job> all = new ArrayList<>();
    for (String cursor = ""; cursor != null; ) {
      Page<Job> page = page("limit=1000" + cursor);
      all.addAll(page.items());
      cursor = page.next() == null ? null : "&cursor=" + page.next();
    }
    return all;
  }

  Page<Job> page(String query) throws IOException, InterruptedException {
    Page<Job> page =
        Wire.mapper().readValue(body(get("/v1/jobs?" + query)), new TypeReference<>() {});
    page.items().forEach(ledger::saw);
    return page;
  }

  NodeInfo self() throws IOException, InterruptedException {
    return Wire.read(body(get("/v1/node")), NodeInfo.class);
  }

  /** Returns the nodes that are up, itself included. */
  List<NodeInfo> nodesUp() throws IOException, InterruptedException {
    Page<NodeInfo> page = Wire.mapper().readValue(body(get("/v1/nodes")), new TypeReference<>() {});
    return page.items().stream().filter(node -> node.state() == NodeInfo.State.UP).toList();
  }

  JsonNode post(String path, Object request) throws IOException, InterruptedException {
    return Wire.read(body(send("POST", path, Wire.bytes(request))), JsonNode.class);
  }

  JsonNode read(String path) throws IOException, InterruptedException {
    return Wire.read(body(get(path)), JsonNode.class);
  }

  void delete(String path) throws IOException, InterruptedException {
    body(send("DELETE", path, new byte[0]));
  }

  /** Returns the status that a request with this token gets. */
  int statusWith(String token) throws IOException, InterruptedException {
    return HTTP.send(
            request("/v1/node").setHeader("Authorization", "Bearer " + token).build(),
            HttpResponse.BodyHandlers.discarding())
        .statusCode();
  }

  HttpResponse<byte[]> get(String path) throws IOException, InterruptedException {
    return send("GET", path, new byte[0]);
  }

  /** Returns a body that arrives only as fast as it is read. */
  InputStream stream(String path) throws IOException, InterruptedException {
    return HTTP.send(request(path).build(), HttpResponse.BodyHandlers.ofInputStream()).body();
  }

  HttpResponse<byte[]> send(String method, String path, byte[] body)
      throws IOException, InterruptedException {
    return HTTP.send(
        request(path).method(method, HttpRequest.BodyPublishers.ofByteArray(body)).build(),
        HttpResponse.BodyHandlers.ofByteArray());
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(url.get() + path))
        .timeout(Duration.ofSeconds(30))
        .header("Content-Type", "application/json")
        .header("Authorization", "Bearer " + Rig.TOKEN);
  }

  private Job job(HttpResponse<byte[]> answer) {
    Job job = Wire.read(body(answer), Job.class);
    ledger.saw(job);
    return job;
  }

  private static byte[] body(HttpResponse<byte[]> answer) {
    assertThat(answer.statusCode()).as(() -> new String(answer.body(), UTF_8)).isLessThan(300);
    return answer.body();
  }
}
