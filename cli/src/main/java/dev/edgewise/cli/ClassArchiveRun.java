package dev.edgewise.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.edgewise.coordinator.Coordinator;
import dev.edgewise.node.server.Node;
import dev.edgewise.node.server.config.ConfigLoader;
import dev.edgewise.node.server.config.NodeSettings;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Uses a throwaway node once, so that the JVM can archive the classes that it loads. */
final class ClassArchiveRun {
  private ClassArchiveRun() {}

  /** Takes an empty directory, and the name of the archive: {@code node} or {@code classes}. */
  public static void main(String[] args) throws IOException {
    Path directory = Path.of(args[0]);
    String token = UUID.randomUUID().toString();

    ObjectNode flags =
        JsonNodeFactory.instance
            .objectNode()
            .put("httpPort", 0)
            .put("clusterPort", 0)
            .put("dataDir", directory.resolve("node").toString());
    NodeSettings settings = ConfigLoader.load(null, flags, Map.of());
    if (args[1].equals("node")) {
      useLoneNode(settings, token);
    } else {
      useVerbs(settings, token, Files.writeString(directory.resolve("token"), token));
    }
    System.exit(0);
  }

  /** All of an archive is resident, so this one has no client's classes, and no Hazelcast. */
  private static void useLoneNode(NodeSettings settings, String token) throws IOException {
    Main.commandLineFor("node").parseArgs("node", "--json");
    try (Node node = Node.start(settings, token)) {
      URI url = URI.create(node.url());
      request(url, token, "POST /v1/jobs", "{\"id\": \"a\", \"command\": [\"true\"]}");
      request(url, token, "GET /v1/jobs/a?wait=10s", "");
    }
  }

  private static void request(URI node, String token, String line, String body) throws IOException {
    try (Socket socket = new Socket(node.getHost(), node.getPort())) {
      String text =
          "%s HTTP/1.0\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s"
              .formatted(line, token, body.length(), body);
      socket.getOutputStream().write(text.getBytes(UTF_8));
      socket.getInputStream().transferTo(System.out);
    }
  }

  private static void useVerbs(NodeSettings settings, String token, Path tokenFile) {
    Main.commandLineFor("coordinator");
    try (Node node = Coordinator.start(settings, token)) {
      // Shared data starts Hazelcast, as a neighbour would.
      node.vertx().sharedData().getAsyncMap("a").await();
      for (String line :
          List.of(
              "run --id a -- true",
              "submit --handler edgewise.echo",
              "status a",
              "status a --json",
              "explain a",
              "logs a",
              "jobs",
              "nodes",
              "cancel a",
              "load --count 5")) {
        List<String> words = new ArrayList<>(List.of(line.split(" ")));
        words.addAll(1, List.of("--url", node.url(), "--token-file", tokenFile.toString()));
        Main.commandLineFor(words.get(0)).execute(words.toArray(String[]::new));
      }
    }
  }
}
