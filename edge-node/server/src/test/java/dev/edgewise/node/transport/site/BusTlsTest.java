package dev.edgewise.node.transport.site;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.node.server.TestNode;
import dev.edgewise.node.transport.trust.SiteKey;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.internal.VertxInternal;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The clustered bus lets in only those who prove that they belong to the site. */
@Timeout(180)
class BusTlsTest {
  /** A ping in the bus's own framing, which a node answers with one byte. */
  private static final Buffer PING = ping();

  @TempDir Path home;

  private static Buffer ping() {
    Buffer body = Buffer.buffer().appendByte((byte) 2).appendByte((byte) 1).appendByte((byte) 0);
    body.appendInt(1).appendString("p").appendInt(0).appendInt(1).appendString("s").appendInt(4);
    return Buffer.buffer().appendInt(body.length()).appendBuffer(body);
  }

  @Test
  void onlyACertificateMadeWithTheSitesTokenIsAnswered() {
    try (TestNode node = TestNode.start(home, "solo")) {
      assertThat(isAnswered(node, holding(TestNode.TOKEN))).isTrue();
      assertThat(isAnswered(node, holding("another token").setTrustAll(true))).isFalse();
      assertThat(isAnswered(node, new NetClientOptions().setSsl(true).setTrustAll(true))).isFalse();
    }
  }

  private static NetClientOptions holding(String token) {
    NetClientOptions options = new NetClientOptions();
    BusTls.apply(SiteKey.derive(token, "default"), "visitor", options);
    return options;
  }

  private static boolean isAnswered(TestNode node, NetClientOptions options) {
    Vertx vertx = node.node.vertx();
    int busPort = ((VertxInternal) vertx).clusterManager().getNodeInfo().port();
    NetClient client = vertx.createNetClient(options.setHostnameVerificationAlgorithm(""));
    Promise<Boolean> answered = Promise.promise();
    client
        .connect(busPort, "127.0.0.1")
        .onComplete(
            socket ->
                socket
                    .handler(pong -> answered.tryComplete(true))
                    .exceptionHandler(refused -> {})
                    .closeHandler(closed -> answered.tryComplete(false))
                    .write(PING),
            refused -> answered.tryComplete(false));
    return answered.future().eventually(client::close).await();
  }
}
