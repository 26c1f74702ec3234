package dev.edgewise.cli.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;

/** One node's HTTP API, under one token. Requests are written in YAML and sent as JSON. */
final class Api {
  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  private final Node node;
  private final String token;

  Api(Node node, String token) {
    this.node = node;
    this.token = token;
  }

  Api as(String otherToken) {
    return new Api(node, otherToken);
  }

  JsonNode get(String path) throws IOException, InterruptedException {
    return Json.parse(text(path));
  }

  String text(String path) throws IOException, InterruptedException {
    return body(send("GET", path, ""));
  }

  int status(String path) throws IOException, InterruptedException {
    return send("GET", path, "").statusCode();
  }

  JsonNode post(String path, String yaml) throws IOException, InterruptedException {
    return Json.parse(body(send("POST", path, yaml.isEmpty() ? "" : Json.yaml(yaml).toString())));
  }

  void delete(String path) throws IOException, InterruptedException {
    body(send("DELETE", path, ""));
  }

  JsonNode submit(String yaml) throws IOException, InterruptedException {
    return post("/v1/jobs", yaml);
  }

  JsonNode job(String id) throws IOException, InterruptedException {
    return get("/v1/jobs/" + id);
  }

  /** Waits for the job's end, which must be the given one. */
  JsonNode await(String id, String finalState) throws IOException, InterruptedException {
    JsonNode job = get("/v1/jobs/" + id + "?wait=60s");
    assertThat(job.path("state").asText())
        .as(text("/v1/jobs/" + id + "/explain"))
        .isEqualTo(finalState);
    return job;
  }

  /** Returns the checksum under which the node stores the content. */
  String upload(String content) throws IOException, InterruptedException {
    return Json.parse(body(send("POST", "/v1/objects", content))).required("sha256").asText();
  }

  String invite(String site) throws IOException, InterruptedException {
    return post("/v1/fleet/invitations", "site: " + site).required("invitation").asText();
  }

  List<String> nodesUp() throws IOException, InterruptedException {
    return get("/v1/nodes")
        .required("items")
        .valueStream()
        .filter(each -> each.path("state").asText().equals("up"))
        .map(each -> each.path("name").asText())
        .toList();
  }

  HttpResponse<String> send(String method, String path, String body)
      throws IOException, InterruptedException {
    return HTTP.send(
        HttpRequest.newBuilder(URI.create(node.url() + path))
            .timeout(Duration.ofMinutes(2))
            .header("Content-Type", "application/json")
            .header("Authorization", "Bearer " + token)
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  private static String body(HttpResponse<String> answer) {
    assertThat(answer.statusCode()).as("%s: %s", answer.uri(), answer.body()).isLessThan(300);
    return answer.body();
  }
}
