package dev.edgewise.node.calls;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.peers.Peer;
import dev.edgewise.node.peers.Peers;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.NodeProfile;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Puts {@link Query queries} to other nodes and to this one, each with a deadline. On the loop. */
public final class Calls {
  private static final Duration DEADLINE = Duration.ofSeconds(4);
  private static final int MAX_PENDING = 20_000;
  private static final long WATCH_MICROS = 1_000_000;

  /** Answers the queries that are put to this node. */
  public interface Responder {
    Future<?> answer(Query<?> query);
  }

  private record Pending(String node, Promise<JsonNode> answer, Loop.Alarm deadline) {}

  private final NodeProfile self;
  private final Supplier<Peers> peers;
  private final Loop loop;
  private final Consumer<Envelope> transport;
  private Responder responder =
      query -> Future.failedFuture(new EdgewiseException(503, "the node is starting"));
  private final Map<Long, Pending> pending = new HashMap<>();
  private long lastNumber;
  private boolean watching;

  public Calls(NodeProfile self, Supplier<Peers> peers, Loop loop, Consumer<Envelope> transport) {
    this.self = self;
    this.peers = peers;
    this.loop = loop;
    this.transport = transport;
    // An answer meant for an earlier incarnation must match no call of this one.
    this.lastNumber = self.incarnation() << 20;
  }

  /** Set afterwards, since answering may mean asking a third node. */
  public void answerWith(Responder own) {
    responder = own;
  }

  /** A member outside the circle may be up, so it is worth a try. */
  public boolean isDown(String node) {
    return !node.equals(self.name())
        && !peers.get().circle().overlooks(node)
        && peers.get().named(node).filter(Peer::isUp).isEmpty();
  }

  /** Completes when every node has answered or failed to. */
  public <T> Future<Map<String, Future<T>>> askEach(
      Collection<String> nodes, Function<String, Query<T>> query) {
    Map<String, Future<T>> answers = new TreeMap<>();
    nodes.forEach(node -> answers.put(node, ask(node, query.apply(node))));
    return Future.join(List.copyOf(answers.values())).otherwiseEmpty().map(answers);
  }

  /** Fails with an {@link EdgewiseException}: 503 if the node is down or slow, else its own. */
  public <T> Future<T> ask(String node, Query<T> query) {
    if (node.equals(self.name())) {
      return answer(query).map(query.answerType()::cast);
    }
    if (isDown(node)) {
      return Future.failedFuture(down(node));
    }
    if (pending.size() >= MAX_PENDING) {
      return Future.failedFuture(
          new EdgewiseException(
              429, "the node is busy: " + MAX_PENDING + " requests are waiting for other nodes"));
    }
    long number = ++lastNumber;
    Promise<JsonNode> answer = Promise.promise();
    Loop.Alarm deadline =
        loop.after(
            Durations.toMicros(DEADLINE.plus(query.hold())),
            () ->
                settle(
                    node,
                    number,
                    silent ->
                        silent.fail(
                            new EdgewiseException(
                                503, "the node " + node + " did not answer in time"))));
    pending.put(number, new Pending(node, answer, deadline));
    watchForDeaths();
    send(node, new Envelope.Call(number, query));
    return answer.future().map(value -> Wire.mapper().convertValue(value, query.answerType()));
  }

  /** Takes an envelope whose sender is proven. */
  public void receive(Envelope envelope) {
    String from = envelope.from();
    if (envelope.body() instanceof Envelope.Framed framed && framed.frame().from().equals(from)) {
      peers.get().receive(framed.frame());
    } else if (envelope.body() instanceof Envelope.Posted posted
        && posted.entry().profile().name().equals(from)) {
      peers.get().receive(posted.entry(), posted.subscribes());
    } else if (envelope.body() instanceof Envelope.Call call) {
      answer(call.query())
          .onComplete(
              value -> send(from, new Envelope.Answer(call.number(), Wire.tree(value))),
              failure -> {
                EdgewiseException refusal = Refusals.of(failure);
                send(
                    from,
                    new Envelope.Refusal(call.number(), refusal.status(), refusal.getMessage()));
              });
    } else if (envelope.body() instanceof Envelope.Answer answer) {
      settle(from, answer.number(), asked -> asked.complete(answer.value()));
    } else if (envelope.body() instanceof Envelope.Refusal refusal) {
      settle(
          from,
          refusal.number(),
          asked -> asked.fail(new EdgewiseException(refusal.status(), refusal.detail())));
    } else if (envelope.body() instanceof Envelope.Unreadable unreadable) {
      refuse(from, unreadable);
    }
  }

  private void refuse(String from, Envelope.Unreadable unreadable) {
    String hint = "; do they run the same release?";
    switch (unreadable.type()) {
      case "Call" ->
          send(
              from,
              new Envelope.Refusal(
                  unreadable.number(),
                  502,
                  self.name() + " cannot read a request from " + from + hint));
      case "Answer", "Refusal" ->
          settle(
              from,
              unreadable.number(),
              asked ->
                  asked.fail(
                      new EdgewiseException(
                          502, self.name() + " cannot read an answer from " + from + hint)));
      default -> {}
    }
  }

  // So that a call with a long deadline need not wait it out.
  private void watchForDeaths() {
    if (!watching && !pending.isEmpty()) {
      watching = true;
      loop.after(
          WATCH_MICROS,
          () -> {
            watching = false;
            Map.copyOf(pending)
                .forEach(
                    (number, call) -> {
                      if (isDown(call.node())) {
                        settle(call.node(), number, asked -> asked.fail(down(call.node())));
                      }
                    });
            watchForDeaths();
          });
    }
  }

  private static EdgewiseException down(String node) {
    return new EdgewiseException(503, "the node " + node + " is down or out of reach");
  }

  // A refusal that is thrown counts like one that is returned.
  private Future<?> answer(Query<?> query) {
    return Future.succeededFuture().compose(now -> responder.answer(query));
  }

  private void settle(String node, long number, Consumer<Promise<JsonNode>> how) {
    Pending call = pending.get(number);
    if (call != null && call.node().equals(node)) {
      pending.remove(number);
      call.deadline().cancel();
      how.accept(call.answer());
    }
  }

  private void send(String node, Envelope.Body body) {
    transport.accept(new Envelope(self.name(), node, body));
  }
}
