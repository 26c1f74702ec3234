package dev.edgewise.loadtests.fleet;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A loopback port that passes connections on to another, and can be cut like a cable. */
public final class Forwarder {
  private static final String LOOPBACK = "127.0.0.1";

  private final NetClient onward;
  private final NetServer server;
  private final Set<NetSocket> open = ConcurrentHashMap.newKeySet();
  private volatile int targetPort;
  private volatile boolean cut = true;

  /** Blocks until it listens. It lasts as long as the Vert.x instance. */
  public Forwarder(Vertx vertx) {
    onward = vertx.createNetClient();
    server = vertx.createNetServer().connectHandler(this::forward).listen(0, LOOPBACK).await();
  }

  public String address() {
    return LOOPBACK + ":" + server.actualPort();
  }

  /** Begins, or begins again, to pass connections to a loopback port. */
  public void connectTo(int port) {
    targetPort = port;
    cut = false;
  }

  /** Ends its connections, and hangs up on new ones. */
  public void cut() {
    cut = true;
    open.forEach(NetSocket::close);
  }

  private void forward(NetSocket outside) {
    open.add(outside);
    outside.pause().closeHandler(closed -> open.remove(outside));
    if (cut) {
      outside.close();
      return;
    }
    onward
        .connect(targetPort, LOOPBACK)
        .compose(
            inside ->
                Future.any(outside.pipeTo(inside), inside.pipeTo(outside))
                    .eventually(inside::close))
        .onComplete(ended -> outside.close());
  }
}
