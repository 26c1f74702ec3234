package dev.edgewise.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A real S3 server, SeaweedFS, on loopback. Each key may read only the bucket of its name. */
final class Seaweed implements AutoCloseable {
  /** A bucket is also the host {@code BUCKET.DOMAIN}. */
  static final String DOMAIN = "s3.test";

  private static final String IDENTITIES =
      """
      {"identities": [
        {"name": "lab", "actions": ["Read:lab"],
         "credentials": [{"accessKey": "lab", "secretKey": "lab/hunter+2"}]},
        {"name": "shop", "actions": ["Read:shop"],
         "credentials": [{"accessKey": "shop", "secretKey": "shop/hunter+2"}]}]}
      """;

  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  private final Map<String, Integer> ports = freePorts();
  private final Process process;

  /** Skips the test without {@code weed}, except in CI. */
  Seaweed(Path directory) throws IOException, InterruptedException {
    assumeTrue(
        System.getenv("CI") != null
            || new ProcessBuilder("sh", "-c", "command -v weed").start().waitFor() == 0,
        "weed, of SeaweedFS, is not on the PATH");
    Files.writeString(Files.createDirectories(directory).resolve("s3.json"), IDENTITIES);
    List<String> command =
        new ArrayList<>(
            List.of(
                "weed",
                "-logtostderr",
                "server",
                "-dir=" + directory,
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.peers=none",
                "-master.volumeSizeLimitMB=16",
                "-volume.max=32",
                "-volume.minFreeSpace=0",
                "-filer.localSocket=filer.sock",
                "-s3",
                "-s3.config=s3.json",
                "-s3.domainName=" + DOMAIN,
                "-s3.localSocket=s3.sock",
                "-s3.port.iceberg=0"));
    ports.forEach((flag, port) -> command.add("-" + flag + "=" + port));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("log").toFile());
    // It would take keys and proxies from the environment.
    builder.environment().keySet().retainAll(List.of("PATH"));
    process = builder.start();
  }

  /** Returns a node's file of keys for the bucket. */
  static String keysTo(String bucket) {
    return "AWS_ACCESS_KEY_ID=%s\nAWS_SECRET_ACCESS_KEY=%s/hunter+2\n".formatted(bucket, bucket);
  }

  String urlAt(String host) {
    return "http://" + host + ":" + ports.get("s3.port") + "/";
  }

  /** Stores an object through the filer, so the code under test has no part in naming it. */
  void put(String bucket, String key, byte[] content) throws URISyntaxException {
    String path = "/buckets/" + bucket + "/" + key;
    URI file = new URI("http", null, "127.0.0.1", ports.get("filer.port"), path, null, null);
    awaitStatus(
        201,
        HttpRequest.newBuilder(URI.create(file.toASCIIString()))
            .PUT(HttpRequest.BodyPublishers.ofByteArray(content)));
  }

  /** Waits until S3 answers, and refuses a request without a signature. */
  void awaitRefusalOf(String path) {
    awaitStatus(403, HttpRequest.newBuilder(URI.create(urlAt("127.0.0.1") + path)));
  }

  private static void awaitStatus(int status, HttpRequest.Builder request) {
    HttpRequest timed = request.timeout(Duration.ofSeconds(30)).build();
    Rig.eventually(
        () -> {
          HttpResponse<String> answer = HTTP.send(timed, HttpResponse.BodyHandlers.ofString());
          assertThat(answer.statusCode()).as(answer.body()).isEqualTo(status);
        });
  }

  // All are held at once, so that they differ.
  private static Map<String, Integer> freePorts() throws IOException {
    Map<String, Integer> ports = new HashMap<>();
    List<ServerSocket> held = new ArrayList<>();
    for (String server : List.of("master", "volume", "filer", "s3")) {
      for (String flag : List.of(server + ".port", server + ".port.grpc")) {
        ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        held.add(socket);
        ports.put(flag, socket.getLocalPort());
      }
    }
    for (ServerSocket socket : held) {
      socket.close();
    }
    return ports;
  }

  void stop() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    stop();
  }
}
