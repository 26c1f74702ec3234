package dev.edgewise.node.support;

import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.core.port.Reply;
import io.vertx.core.Future;
import java.util.function.Consumer;

/** Converts between the core's {@link Reply} and Vert.x's futures. */
public final class Futures {
  private Futures() {}

  /** Runs a step that takes a reply. */
  public static <T> Future<T> of(Consumer<Reply<T>> step) {
    return Future.future(promise -> step.accept(Reply.of(promise::tryComplete, promise::tryFail)));
  }

  /** Gives the reply whatever the future comes to. */
  public static <T> void forward(Future<T> future, Reply<T> reply) {
    future.onComplete(reply::ok, failure -> reply.refuse(Refusals.of(failure)));
  }
}
