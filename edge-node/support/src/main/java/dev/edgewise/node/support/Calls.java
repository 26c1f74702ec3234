package dev.edgewise.node.support;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.peer.Query;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.function.Function;

/** {@link PeerCalls} with futures. On the node's loop. */
public final class Calls {
  private final PeerCalls calls;

  public Calls(PeerCalls calls) {
    this.calls = calls;
  }

  /** Returns the same calls as the core makes them. */
  public PeerCalls withReplies() {
    return calls;
  }

  /** Names what answers a kind of query here. A refusal may be thrown. */
  public <T, Q extends Query<T>> void serve(Class<Q> type, Function<Q, Future<T>> work) {
    calls.serve(type, (Q query, Reply<T> reply) -> Futures.forward(work.apply(query), reply));
  }

  public <T, Q extends Query<T>> void serveAtOnce(Class<Q> type, Function<Q, T> answer) {
    calls.serveAtOnce(type, answer);
  }

  /** Fails with an {@link EdgewiseException}: 503 if the node is down or slow, else its own. */
  public <T> Future<T> ask(String node, Query<T> query) {
    return Futures.of(reply -> calls.ask(node, query, reply));
  }

  /** Completes when every node has answered or failed to. */
  public <T> Future<Answers<T>> askEach(
      Collection<String> nodes, Function<String, Query<T>> query) {
    return Answers.gather(nodes, node -> ask(node, query.apply(node)));
  }
}
