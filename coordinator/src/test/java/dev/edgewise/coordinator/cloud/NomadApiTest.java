package dev.edgewise.coordinator.cloud;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.edgewise.node.core.cloud.CloudConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NomadApiTest {
  @ParameterizedTest
  @ValueSource(strings = {"\"RSS\": 4096, \"Usage\": 0", "\"RSS\": 0, \"Usage\": 4096"})
  void memoryIsReadUnderEitherVersionOfCgroups(String stats) throws IOException {
    byte[] answer = ("{\"ResourceUsage\": {\"MemoryStats\": {" + stats + "}}}").getBytes(UTF_8);
    HttpServer mock =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    mock.createContext(
        "/v1/client/allocation/a1/stats",
        exchange -> {
          exchange.sendResponseHeaders(200, answer.length);
          exchange.getResponseBody().write(answer);
          exchange.close();
        });
    mock.start();
    try {
      NomadApi nomad =
          new NomadApi(
              new CloudConfig.Nomad(
                  "http://127.0.0.1:" + mock.getAddress().getPort(), null, null, null));

      assertThat(nomad.memoryBytes("a1")).isEqualTo(4096);
    } finally {
      mock.stop(0);
    }
  }
}
