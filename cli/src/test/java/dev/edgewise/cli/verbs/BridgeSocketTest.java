package dev.edgewise.cli.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.BridgeRequest;
import dev.edgewise.api.internal.client.JobQuery;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import javax.net.SocketFactory;
import org.junit.jupiter.api.Test;

class BridgeSocketTest {
  @Test
  void aReplyMayBeLargerThanARequest() throws Exception {
    String large = "x".repeat(2 * Wire.MAX_REQUEST_BYTES);
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        BridgeSocket client =
            BridgeSocket.open(
                SocketFactory.getDefault(),
                (InetSocketAddress) server.getLocalSocketAddress(),
                "Bearer t");
        Socket node = server.accept()) {
      FutureTask<List<String>> asking =
          new FutureTask<>(
              () -> client.ask("get", List.of(new JobQuery("a", null, null, null)), String.class));
      new Thread(asking).start();

      node.getOutputStream().write(BridgeRequest.frame("0", "", Map.of(), large));

      assertThat(asking.get()).containsExactly(large);
    }
  }
}
