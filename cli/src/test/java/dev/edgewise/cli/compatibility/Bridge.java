package dev.edgewise.cli.compatibility;

import static dev.edgewise.cli.compatibility.Json.assertKeeps;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/**
 * A connection to a node's event-bus bridge, in the frames that docs/reference/api.md describes.
 */
final class Bridge implements AutoCloseable {
  private final Socket socket;
  private final String token;

  Bridge(Node node, String token) throws IOException {
    this.token = token;
    socket = new Socket(InetAddress.getLoopbackAddress(), node.bridgePort());
    socket.setSoTimeout(60_000);
  }

  /** Sends a body that is written in YAML, and returns that of the answer, which is no refusal. */
  JsonNode ask(String address, String yaml) throws IOException {
    ObjectNode frame = Json.yaml("{type: send, replyAddress: answer}").put("address", address);
    frame.putObject("headers").put("authorization", "Bearer " + token);
    byte[] bytes = frame.set("body", Json.yaml(yaml)).toString().getBytes(UTF_8);
    DataOutputStream out = new DataOutputStream(socket.getOutputStream());
    out.writeInt(bytes.length);
    out.write(bytes);

    DataInputStream in = new DataInputStream(socket.getInputStream());
    JsonNode answer = Json.parse(new String(in.readNBytes(in.readInt()), UTF_8));
    assertKeeps("the answer of " + address, Json.yaml("{type: message, address: answer}"), answer);
    assertThat(answer.at("/headers/status").asText()).startsWith("20");
    return answer.required("body");
  }

  JsonNode attachPico() throws IOException {
    return ask("edgewise.uplink.attach", "{pico: roof, weights: [1]}");
  }

  JsonNode reportPico(int slot) throws IOException {
    return ask(
        "edgewise.uplink.report",
        """
        {pico: roof, slot: %d, backhaul: 2, drain: 1,
         users: [{queue: 5, arrivals: 2, local: 1, joint: 3}]}"""
            .formatted(slot));
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
