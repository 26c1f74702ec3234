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
  private static final long FIRST_PAUSE_MICROS = 250_000;
  private static final long LONGEST_PAUSE_MICROS = 1_000_000;
  private static final int FAILURES_WORTH_TELLING = 3;

  private final String peer;
  private final String address;
  private final Loop loop;
  private boolean busy;
  private boolean connected;
  private int failures;
  private long outageFailures;
  private long nextAt;
  private String lastError = "";

  Dialler(String peer, String address, Loop loop) {
    this.peer = peer;
    this.address = address;
    this.loop = loop;
  }

  String address() {
    return address;
  }

  /** Dials if it is time. The taker starts the link, and runs what it is given when that closes. */
  void dialIfDue(NetClient client, BiConsumer<Link, Runnable> taker) {
    if (busy || loop.nowMicros() < nextAt) {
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
                taker.accept(link, () -> closed(link));
              } else {
                link.close();
                failed("the node there is " + link.peer);
              }
            },
            failure -> failed(String.valueOf(failure.getMessage())));
  }

  /** The peer has just dialled us, so whatever stood in the way may be gone. */
  void tryAfresh() {
    failures = 0;
    nextAt = 0;
  }

  void admitted() {
    if (outageFailures >= FAILURES_WORTH_TELLING) {
      LOG.info("Reached {} at {} again, after {} failed tries", peer, address, outageFailures);
    }
    outageFailures = 0;
    failures = 0;
  }

  LinkMessage.@Nullable DialReport report() {
    if (connected) {
      return new LinkMessage.DialReport(address, null);
    }
    return failures >= FAILURES_WORTH_TELLING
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
    nextAt =
        loop.nowMicros()
            + Math.min(FIRST_PAUSE_MICROS << Math.min(failures++, 10), LONGEST_PAUSE_MICROS);
    if (++outageFailures == FAILURES_WORTH_TELLING) {
      LOG.warn("Cannot reach {} at {}: {}. Trying on quietly", peer, address, error);
    }
  }
}
