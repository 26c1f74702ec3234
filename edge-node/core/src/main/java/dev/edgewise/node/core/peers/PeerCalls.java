package dev.edgewise.node.core.peers;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Network;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.peer.Envelope;
import dev.edgewise.node.model.peer.Query;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Puts {@link Query queries} to other nodes and to this one, and answers theirs. On the loop. */
public final class PeerCalls {
  private static final Duration DEADLINE = Duration.ofSeconds(4);
  private static final int MAX_PENDING = 20_000;
  private static final long WATCH_MICROS = 1_000_000;

  private static final ClassValue<Class<?>> ANSWER_TYPES =
      new ClassValue<>() {
        @Override
        protected Class<?> computeValue(Class<?> query) {
          return TypeFactory.defaultInstance()
              .constructType(query)
              .findTypeParameters(Query.class)[0]
              .getRawClass();
        }
      };

  private record Handler<T, Q extends Query<T>>(Class<Q> type, BiConsumer<Q, Reply<T>> work) {
    void answer(Object query, Reply<Object> reply) {
      try {
        work.accept(type.cast(query), reply.after(reply::ok));
      } catch (RuntimeException thrown) {
        reply.refuse(Refusals.of(thrown));
      }
    }
  }

  private record Pending(
      String node, Class<?> answerType, Reply<Object> reply, Loop.Alarm deadline) {}

  private final String self;
  private final Peers peers;
  private final Loop loop;
  private final Network network;
  private final Map<String, Handler<?, ?>> handlers = new HashMap<>();
  private final Map<Long, Pending> pending = new LinkedHashMap<>();
  private long lastNumber;
  private boolean watching;

  public PeerCalls(Peers peers, Loop loop, Network network) {
    this.self = peers.self().name();
    this.peers = peers;
    this.loop = loop;
    this.network = network;
    // An answer meant for an earlier incarnation must match no call of this one.
    this.lastNumber = peers.self().firstSerial();
  }

  /** Names what answers a kind of query here. A refusal may be thrown. */
  public <T, Q extends Query<T>> void serve(Class<Q> type, BiConsumer<Q, Reply<T>> work) {
    if (handlers.put(Codec.tagOf(type), new Handler<>(type, work)) != null) {
      throw new IllegalStateException("two handlers have the tag of " + type);
    }
  }

  /** Like {@link #serve}, for an answer that is known at once. */
  public <T, Q extends Query<T>> void serveAtOnce(Class<Q> type, Function<Q, T> answer) {
    serve(type, (Q query, Reply<T> reply) -> reply.ok(answer.apply(query)));
  }

  /** Refuses with 503 if the node is down or slow. The reply may come from inside this call. */
  public <T> void ask(String node, Query<T> query, Reply<T> reply) {
    @SuppressWarnings("unchecked") // The handler and the decoder both follow the query's type.
    Reply<Object> untyped = (Reply<Object>) reply;
    String tag = Codec.tagOf(query.getClass());
    if (node.equals(self)) {
      requireNonNull(handlers.get(tag), tag).answer(query, untyped);
    } else if (peers.isDown(node)) {
      reply.refuse(down(node));
    } else if (pending.size() >= MAX_PENDING) {
      reply.refuse(
          new EdgewiseException(
              429, "the node is busy: " + MAX_PENDING + " requests are waiting for other nodes"));
    } else {
      long number = ++lastNumber;
      Loop.Alarm deadline =
          loop.after(
              Durations.toMicros(DEADLINE.plus(query.hold())),
              () ->
                  refuse(
                      node,
                      number,
                      new EdgewiseException(503, "the node " + node + " did not answer in time")));
      pending.put(number, new Pending(node, ANSWER_TYPES.get(query.getClass()), untyped, deadline));
      watchForDeaths();
      network.send(node, new Envelope.Call(number, tag, Codec.encode(query)));
    }
  }

  /** Takes a call, an answer or a refusal. */
  public void receive(String from, Envelope envelope) {
    if (envelope instanceof Envelope.Call call) {
      answer(from, call);
    } else if (envelope instanceof Envelope.Answer answer) {
      settle(from, answer.number())
          .ifPresent(
              call ->
                  Codec.tryDecode(answer.value(), call.answerType())
                      .ifPresentOrElse(
                          call.reply()::ok,
                          () -> call.reply().refuse(unreadable("an answer", from))));
    } else if (envelope instanceof Envelope.Refusal refusal) {
      refuse(from, refusal.number(), new EdgewiseException(refusal.status(), refusal.detail()));
    }
  }

  private void answer(String from, Envelope.Call call) {
    Reply<Object> reply =
        Reply.of(
            value -> network.send(from, new Envelope.Answer(call.number(), Codec.encode(value))),
            refusal ->
                network.send(
                    from,
                    new Envelope.Refusal(call.number(), refusal.status(), refusal.getMessage())));
    Handler<?, ?> handler = handlers.get(call.tag());
    Object query =
        handler == null ? null : Codec.tryDecode(call.query(), handler.type()).orElse(null);
    if (handler == null || query == null) {
      reply.refuse(unreadable("a request", from));
    } else {
      handler.answer(query, reply);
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
            new LinkedHashMap<>(pending)
                .forEach(
                    (number, call) -> {
                      if (peers.isDown(call.node())) {
                        refuse(call.node(), number, down(call.node()));
                      }
                    });
            watchForDeaths();
          });
    }
  }

  private void refuse(String node, long number, EdgewiseException refusal) {
    settle(node, number).ifPresent(call -> call.reply().refuse(refusal));
  }

  private Optional<Pending> settle(String node, long number) {
    Optional<Pending> call =
        Optional.ofNullable(pending.get(number)).filter(asked -> asked.node().equals(node));
    call.ifPresent(
        asked -> {
          pending.remove(number);
          asked.deadline().cancel();
        });
    return call;
  }

  private EdgewiseException unreadable(String what, String from) {
    return new EdgewiseException(
        502,
        "%s cannot read %s from %s; do they run the same release?".formatted(self, what, from));
  }

  private static EdgewiseException down(String node) {
    return new EdgewiseException(503, "the node " + node + " is down or out of reach");
  }
}
