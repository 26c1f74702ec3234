package dev.edgewise.node.content;

import static java.net.http.HttpResponse.BodyHandlers.ofByteArray;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.cache.store.Chunk;
import dev.edgewise.node.server.TestNode;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What the cache's tests ask of a real node. */
record CachingNode(TestNode api, Path dataDirectory) implements AutoCloseable {
  static final int CHUNK = Chunk.BYTES;

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** With these costs the second request for a chunk fetches it, and a second copy never pays. */
  static CachingNode start(Path home, String name, MockOrigin origin, String size, String... more) {
    String cache =
        "cache: {size: %s, memory: 0B, origins: ['%s/open'], costs: {relay: 1, bypass: 1000, fetch: 1100}}"
            .formatted(size, origin.base());
    return new CachingNode(
        TestNode.start(
            home, name, Stream.concat(Stream.of(cache), Stream.of(more)).toArray(String[]::new)),
        home.resolve("nodes").resolve(name));
  }

  HttpResponse<byte[]> read(String url, String... headers) {
    return get("/v1/cache?url=" + URLEncoder.encode(url, UTF_8), headers);
  }

  HttpResponse<byte[]> get(String path, String... headers) {
    HttpRequest.Builder request = request(path);
    return HTTP.sendAsync(
            (headers.length == 0 ? request : request.headers(headers)).build(), ofByteArray())
        .join();
  }

  HttpResponse<byte[]> head(String url) {
    HttpRequest.Builder request = request("/v1/cache?url=" + URLEncoder.encode(url, UTF_8));
    return HTTP.sendAsync(
            request.method("HEAD", HttpRequest.BodyPublishers.noBody()).build(), ofByteArray())
        .join();
  }

  void expect(MockOrigin.Resource resource, int times) {
    for (int i = 0; i < times; i++) {
      HttpResponse<byte[]> answer = read(resource.url);
      assertThat(answer.statusCode()).isEqualTo(200);
      assertThat(MockOrigin.sha256(answer.body())).isEqualTo(resource.sha256());
    }
  }

  HttpResponse<String> post(byte[] content) {
    return HTTP.sendAsync(
            request("/v1/objects").POST(HttpRequest.BodyPublishers.ofByteArray(content)).build(),
            HttpResponse.BodyHandlers.ofString())
        .join();
  }

  String upload(byte[] content) {
    assertThat(post(content).body()).contains(MockOrigin.sha256(content));
    return MockOrigin.sha256(content);
  }

  Job run(JobSpec.Builder job) {
    return api.finished(api.submit(job).id());
  }

  /** Returns a job that succeeds only if its input has the resource's content. */
  static JobSpec.Builder checking(MockOrigin.Resource resource, JobInput input) {
    return JobSpec.command(
            "sh", "-c", "echo \"$0  $1\" | sha256sum -c", resource.sha256(), input.name())
        .input(input);
  }

  long metric(String name) {
    String prefix = "edgewise_cache_" + name + " ";
    return api.get("/metrics")
        .text()
        .lines()
        .filter(line -> line.startsWith(prefix))
        .mapToLong(line -> (long) Double.parseDouble(line.substring(prefix.length())))
        .findFirst()
        .orElseThrow();
  }

  long served(String service) {
    return metric("requests_total{service=\"" + service + "\"}");
  }

  Path chunkFile(MockOrigin.Resource resource, String sha256, int index) {
    return dataDirectory
        .resolve("cache")
        .resolve(new ContentSource.Url(resource.url, sha256, null).key() + "-" + index);
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(api.node.url() + path))
        .timeout(TestNode.PATIENCE)
        .header("Authorization", "Bearer " + TestNode.TOKEN);
  }

  @Override
  public void close() {
    api.close();
  }
}
