package dev.edgewise.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.edgewise.coordinator.Coordinator;
import dev.edgewise.node.server.Node;
import dev.edgewise.node.server.config.ConfigLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Uses a throwaway node and the everyday verbs once, so that the JVM can archive their classes. */
final class ClassArchiveRun {
  private ClassArchiveRun() {}

  /** Takes an empty directory. */
  public static void main(String[] args) throws IOException {
    Path directory = Path.of(args[0]);
    String token = UUID.randomUUID().toString();
    Path tokenFile = Files.writeString(directory.resolve("token"), token);
    ObjectNode flags =
        JsonNodeFactory.instance
            .objectNode()
            .put("httpPort", 0)
            .put("clusterPort", 0)
            .put("dataDir", directory.resolve("node").toString());
    try (Node node = Coordinator.start(ConfigLoader.load(null, flags, Map.of()), token)) {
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
    System.exit(0);
  }
}
