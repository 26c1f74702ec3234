package dev.edgewise.cli;

import static dev.edgewise.cli.Installation.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.client.LocalToken;
import dev.edgewise.cli.Installation.Running;
import dev.edgewise.cli.faults.Namespace;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Clients with no settings, beside a node that serves HTTPS in a network namespace. */
class LocalNodeIT {
  /** Prints what the node at an address echoes over its bridge. */
  static final class JavaClient {
    private JavaClient() {}

    public static void main(String[] args) throws IOException {
      Vertx vertx = Vertx.vertx();
      try {
        String token = LocalToken.find(System.getenv()).orElseThrow();
        JobSpec job = JobSpec.handler("edgewise.echo").payload(JsonObject.of("n", 2)).build();
        System.out.print(
            EdgewiseClient.connect(vertx, args[0], token).await().run(job).await().result());
      } finally {
        vertx.close().await();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"0.0.0.0, http://127.0.0.1:7700", "10.9.8.7, https://10.9.8.7:7700"})
  void clientsOnItsMachineNeedNoSettings(String bind, String url, @TempDir Path scratch)
      throws Exception {
    try (Namespace network = new Namespace();
        Installation edgewise = new Installation(scratch)) {
      String launcher = edgewise.launcher.toString();
      start(edgewise, network, "ip", "address", "add", "10.9.8.7/32", "dev", "lo")
          .finish()
          .succeeded();
      Running node = start(edgewise, network, launcher, "node", "--bind", bind);
      patiently().until(node::err, said -> said.contains("is ready") || !node.process().isAlive());

      Running verb = start(edgewise, network, launcher, "run", "echo", "hi");
      Running java =
          start(
              edgewise,
              network,
              System.getProperty("java.home") + "/bin/java",
              "-XX:TieredStopAtLevel=1",
              "-cp",
              edgewise.home.resolve("lib/*")
                  + File.pathSeparator
                  + Path.of(getClass().getProtectionDomain().getCodeSource().getLocation().toURI()),
              JavaClient.class.getName(),
              url);

      assertThat(verb.finish().succeeded().out()).isEqualTo("hi\n");
      assertThat(java.finish().succeeded().out()).isEqualTo("{\"n\":2}");
    }
  }

  private static Running start(Installation edgewise, Namespace network, String... command)
      throws IOException {
    List<String> words = Stream.concat(network.prefix().stream(), Stream.of(command)).toList();
    return edgewise.startProgram(Map.of(), words);
  }
}
