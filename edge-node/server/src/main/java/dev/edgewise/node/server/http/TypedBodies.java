package dev.edgewise.node.server.http;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.server.service.RequestReader;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.Json;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.openapi.router.OpenAPIRoute;
import io.vertx.json.schema.JsonSchema;
import io.vertx.json.schema.JsonSchemaValidationException;
import io.vertx.json.schema.OutputUnit;
import io.vertx.openapi.contract.OpenAPIContract;
import io.vertx.openapi.validation.SchemaValidationException;
import io.vertx.openapi.validation.ValidationContext;

/**
 * Binds the bodies that are records, and checks them against the OpenAPI file. The router's own
 * check takes all requests through one queue, where a large body would hold up every other.
 */
final class TypedBodies {
  static final String KEY = "body";

  private final OpenAPIContract contract;
  private final RequestReader reader;

  TypedBodies(OpenAPIContract contract, RequestReader reader) {
    this.contract = contract;
    this.reader = reader;
  }

  /** Takes over the checking of a route. */
  void addTo(OpenAPIRoute route, Class<? extends Record> type) {
    JsonSchema schema =
        requireNonNull(route.getOperation().getRequestBody().getContent().get("application/json"))
            .getSchema();
    route.setDoValidation(false).addHandler(request -> read(request, type, schema));
  }

  private void read(RoutingContext request, Class<? extends Record> type, JsonSchema schema) {
    Buffer body = request.body().isEmpty() ? Buffer.buffer() : request.body().buffer();
    reader
        .run(
            body.length(),
            () -> {
              // Ahead of the schema, because it words mistakes better and bounds the nesting.
              Record value = RequestReader.bind(body.getBytes(), type);
              check(body, schema);
              return value;
            })
        .onComplete(value -> request.put(KEY, value).next(), request::fail);
  }

  private void check(Buffer body, JsonSchema schema) {
    OutputUnit result;
    try {
      result = contract.getSchemaRepository().validator(schema).validate(Json.decodeValue(body));
    } catch (DecodeException e) {
      throw new EdgewiseException(400, "the request must be JSON in UTF-8");
    }
    try {
      result.checkValidity();
    } catch (JsonSchemaValidationException e) {
      throw SchemaValidationException.createInvalidValueBody(result, ValidationContext.REQUEST, e);
    }
  }
}
