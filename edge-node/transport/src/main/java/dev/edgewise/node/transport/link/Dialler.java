package dev.edgewise.node.transport.link;

import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.support.Hosts;
import io.vertx.core.net.NetClient;
import java.net.InetSocketAddress;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one outgoing link to one peer's address, with back-off, and logs an outage once. */
final class Dialler {
  private static final Logger LOG = LoggerFactory.getLogger(Dialler.class);
  private static final long MIN_BACK_OFF_MICROS = 250_000;
  private static final long MAX_BACK_OFF_MICROS = 1_000_000;
  private static final int FAILURES_BEFORE_REPORT = 3;

  private final String peer;
  private final String address;
  private final Loop loop;
  private boolean busy;
  private boolean connected;
  private int failures;
  private long outageFailures;
  private long nextAtMicros;
  private String lastError = "";

  Dialler(String peer, String address, Loop loop) {
    this.peer = peer;
    this.address = address;
    this.loop = loop;
  }

  String address() {
    return address;
  }

  /** Dials if it is time. The listener gets the new link, and a task to run when it closes. */
  void dialIfDue(NetClient client, BiConsumer<Link, Runnable> onConnect) {
    if (busy || loop.nowMicros() < nextAtMicros) {
      return;
    }
    busy = true;
    InetSocketAddress target = Hosts.parse(address).orElseThrow();
    client
        .connect(target.getPort(), target.getHostString())
        .onComplete(
            socket -> {
              Link link = new Link(socket, loop);
              if (link.peer.equals(peer)) {
                connected = true;
                onConnect.accept(link, () -> closed(link));
              } else {
                link.close();
                failed("the node there is " + link.peer);
              }
            },
            failure -> failed(String.valueOf(failure.getMessage())));
  }

  /** For when the peer has dialled this node, and so is likely to be reachable again. */
  void resetBackOff() {
    failures = 0;
    nextAtMicros = 0;
  }

  void admitted() {
    if (outageFailures >= FAILURES_BEFORE_REPORT) {
      LOG.info("Reached {} at {} again, after {} failed tries", peer, address, outageFailures);
    }
    outageFailures = 0;
    failures = 0;
  }

  LinkMessage.@Nullable DialReport report() {
    if (connected) {
      return new LinkMessage.DialReport(address, null);
    }
    return failures >= FAILURES_BEFORE_REPORT
        ? new LinkMessage.DialReport(address, lastError)
        : null;
  }

  private void closed(Link link) {
    connected = false;
    failed(link.admitted ? "the link closed" : "it hung up");
  }

  private void failed(String error) {
    busy = false;
    lastError = error;
    nextAtMicros =
        loop.nowMicros()
            + Math.min(MIN_BACK_OFF_MICROS << Math.min(failures++, 10), MAX_BACK_OFF_MICROS);
    if (++outageFailures == FAILURES_BEFORE_REPORT) {
      LOG.warn(
          "Cannot reach {} at {}: {}. Retrying without further warnings", peer, address, error);
    }
  }
}
