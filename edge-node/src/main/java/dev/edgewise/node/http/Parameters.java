package dev.edgewise.node.http;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.node.calls.Refusals;
import io.vertx.ext.web.RoutingContext;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A request's query parameters, which the OpenAPI file has already checked. */
final class Parameters {
  private Parameters() {}

  static @Nullable String text(RoutingContext request, String name) {
    return request.queryParams().get(name);
  }

  static <T> @Nullable T parsed(RoutingContext request, String name, Function<String, T> parser) {
    String text = text(request, name);
    return text == null ? null : Refusals.ifMalformed(() -> parser.apply(text));
  }

  static int limit(RoutingContext request, int unlessGiven) {
    return requireNonNullElse(parsed(request, "limit", Integer::valueOf), unlessGiven);
  }
}
