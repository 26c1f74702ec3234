package dev.edgewise.node.http;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Spelling;
import dev.edgewise.node.calls.Refusals;
import io.vertx.ext.web.RoutingContext;
import io.vertx.openapi.contract.Location;
import io.vertx.openapi.contract.Parameter;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A request's query parameters, which the OpenAPI file has already checked. */
final class Parameters {
  private Parameters() {}

  static List<String> namedBy(io.vertx.openapi.contract.Operation operation) {
    return operation.getParameters().stream()
        .filter(parameter -> parameter.getIn() == Location.QUERY)
        .map(Parameter::getName)
        .toList();
  }

  /** OpenAPI passes over a mistyped name, which could mean another home's or tenant's job. */
  static void refuseOthers(RoutingContext request, List<String> valid) {
    for (String name : request.queryParams().names()) {
      if (!valid.isEmpty() && !valid.contains(name)) {
        throw new EdgewiseException(
            400,
            "unknown parameter '%s'; the nearest valid one is '%s'"
                .formatted(name, Spelling.nearest(name, valid)));
      }
    }
  }

  static @Nullable String text(RoutingContext request, String name) {
    return request.queryParams().get(name);
  }

  static <T> @Nullable T parsed(RoutingContext request, String name, Function<String, T> parser) {
    String text = text(request, name);
    return text == null ? null : Refusals.ifMalformed(() -> parser.apply(text));
  }

  static int limit(RoutingContext request, int unlessGiven) {
    return requireNonNullElse(
        parsed(request, "limit", text -> new BigDecimal(text).intValue()), unlessGiven);
  }
}
