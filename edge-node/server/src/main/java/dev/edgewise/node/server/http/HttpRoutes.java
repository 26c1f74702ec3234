package dev.edgewise.node.server.http;

import dev.edgewise.node.server.access.Action;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What serves each operation of the OpenAPI file, by its id. A later one replaces an earlier. */
public final class HttpRoutes {
  /**
   * How one operation is served.
   *
   * @param action what its token must allow; null if the handler checks any token itself
   * @param body the type of its JSON body, if it has one
   */
  record Operation(
      @Nullable Action action,
      @Nullable Class<? extends Record> body,
      Consumer<ApiRequest> handler) {}

  private final Map<String, Operation> byId = new HashMap<>();

  /** Adds an operation whose handler sends its own answer. */
  public void add(String id, @Nullable Action action, Consumer<ApiRequest> handler) {
    byId.put(id, new Operation(action, null, handler));
  }

  /** The same, for one with a JSON body. */
  public <T extends Record> void add(
      String id, @Nullable Action action, Class<T> body, BiConsumer<ApiRequest, T> handler) {
    byId.put(
        id,
        new Operation(
            action,
            body,
            request -> handler.accept(request, body.cast(request.context().get(TypedBodies.KEY)))));
  }

  /** Adds an operation that answers 200 with what the future gives. */
  public void json(String id, Action action, Function<ApiRequest, Future<?>> answer) {
    add(id, action, request -> request.reply(200, answer.apply(request)));
  }

  /** Like {@link #json}, for an answer that is known at once. */
  public void jsonAtOnce(String id, Action action, Function<ApiRequest, Object> answer) {
    add(id, action, request -> request.reply(200, answer.apply(request)));
  }

  Optional<Operation> named(String id) {
    return Optional.ofNullable(byId.get(id));
  }
}
