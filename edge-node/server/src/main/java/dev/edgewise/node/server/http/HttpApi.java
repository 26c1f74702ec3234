package dev.edgewise.node.server.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.internal.Spelling;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.access.Caller;
import dev.edgewise.node.server.access.Tokens;
import dev.edgewise.node.server.audit.AuditTrail;
import dev.edgewise.node.server.service.RequestReader;
import io.vertx.core.Context;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import io.vertx.ext.web.handler.HttpException;
import io.vertx.ext.web.handler.PlatformHandler;
import io.vertx.ext.web.openapi.router.OpenAPIRoute;
import io.vertx.ext.web.openapi.router.RequestExtractor;
import io.vertx.ext.web.openapi.router.RouterBuilder;
import io.vertx.openapi.contract.Location;
import io.vertx.openapi.contract.OpenAPIContract;
import io.vertx.openapi.contract.Parameter;
import io.vertx.openapi.mediatype.ContentAnalyserFactory;
import io.vertx.openapi.mediatype.MediaTypePredicate;
import io.vertx.openapi.mediatype.MediaTypeRegistry;
import io.vertx.openapi.mediatype.impl.DefaultMediaTypeRegistration;
import io.vertx.openapi.validation.ValidatorException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Builds the router from the OpenAPI file: the token first, then the file's rules, then a route.
 */
public final class HttpApi {

  private static final Set<String> LISTS = Set.of("ids", "tags", "states");
  private static final HttpRoutes.Operation UNSERVED =
      new HttpRoutes.Operation(
          null,
          null,
          request ->
              request.fail(new EdgewiseException(501, "this node was built without that feature")));

  /** The OpenAPI file, as text and parsed. */
  public record Contract(Buffer text, OpenAPIContract parsed) {
    /** Blocks while it reads and checks the file. */
    public static Contract load(Vertx vertx) throws IOException {
      try (InputStream file = requireNonNull(Job.class.getResourceAsStream("openapi.yaml"))) {
        byte[] text = file.readAllBytes();
        JsonNode tree = new YAMLMapper().readTree(text);
        MediaTypeRegistry types =
            MediaTypeRegistry.createDefault()
                .register(
                    new DefaultMediaTypeRegistration(
                        MediaTypePredicate.ofExactTypes("application/problem+json"),
                        ContentAnalyserFactory.json()));
        return new Contract(
            Buffer.buffer(text),
            OpenAPIContract.builder(vertx)
                .setContract(new JsonObject(tree.toString()))
                .mediaTypeRegistry(types)
                .build()
                .await());
      }
    }
  }

  private HttpApi() {}

  /** An operation that nothing serves, as when a feature is left out, is answered with 501. */
  public static Router router(
      Context context,
      Contract contract,
      HttpRoutes routes,
      Tokens tokens,
      RequestReader reader,
      AuditTrail audit) {
    routes.add(
        "contract", Action.READ, request -> request.send("application/yaml", contract.text()));
    RouterBuilder builder =
        RouterBuilder.create(
            context.owner(), contract.parsed(), RequestExtractor.withBodyHandler());
    TypedBodies bodies = new TypedBodies(contract.parsed(), reader);
    for (OpenAPIRoute route : builder.getRoutes()) {
      HttpRoutes.Operation operation =
          routes.named(route.getOperation().getOperationId()).orElse(UNSERVED);
      List<String> parameters = parametersOf(route);
      if (operation.body() != null) {
        bodies.addTo(route, operation.body());
      }
      route
          .setDoSecurity(false)
          .addHandler(request -> serve(request, operation, parameters, tokens, audit));
    }
    WebPage page = new WebPage();
    Router router = Router.router(context.owner());
    router.route().failureHandler(HttpApi::refuse);
    Stream.of(400, 404, 405)
        .forEach(status -> router.errorHandler(status, request -> refuse(request, status)));
    // A platform handler, as Vert.x allows no other kind ahead of the body handler.
    router.route().handler((PlatformHandler) request -> admit(request, tokens, page));
    // Ahead of the body handler, since these take any bytes, and many go straight to the disk.
    HttpRoutes.Operation upload = routes.named("uploadObject").orElseThrow();
    router.post("/v1/objects").handler(request -> serve(request, upload, List.of(), tokens, audit));
    HttpRoutes.Operation call = routes.named("callFunction").orElseThrow();
    List<String> ofCall = parametersOf(builder.getRoute("callFunction"));
    router.post(CallRoute.PATH).handler(request -> serve(request, call, ofCall, tokens, audit));
    router.route().handler((PlatformHandler) HttpApi::labelAsJson);
    router.route().handler(BodyHandler.create(false).setBodyLimit(Wire.MAX_REQUEST_BYTES));
    page.addTo(router);

    router.route("/*").subRouter(builder.createRouter());
    return router;
  }

  private static void serve(
      RoutingContext request,
      HttpRoutes.Operation operation,
      List<String> parameters,
      Tokens tokens,
      AuditTrail audit) {
    Caller caller =
        operation.action() == null
            ? null
            : tokens.authorize(
                request.request().getHeader(HttpHeaders.AUTHORIZATION),
                operation.action(),
                Caller.Channel.http(request.request().remoteAddress()));
    // The OpenAPI check ignores a mistyped or repeated parameter. The request could then act on the
    // jobs of another home or tenant than was meant.
    for (String name : request.queryParams().names()) {
      if (!parameters.isEmpty() && !parameters.contains(name)) {
        throw new EdgewiseException(
            400,
            "unknown parameter '%s'; the nearest valid one is '%s'"
                .formatted(name, Spelling.nearest(name, parameters)));
      }
      if (LISTS.contains(name) && request.queryParams().getAll(name).size() > 1) {
        throw new EdgewiseException(400, "give '" + name + "' once, with commas between its items");
      }
    }
    operation.handler().accept(new ApiRequest(request, caller, audit));
  }

  private static void admit(RoutingContext request, Tokens tokens, WebPage page) {
    request.response().putHeader("X-Content-Type-Options", "nosniff");
    // No body is read for a client without a valid token.
    MultiMap headers = request.request().headers();
    boolean hasBody =
        headers.contains(HttpHeaders.TRANSFER_ENCODING)
            || !"0".equals(requireNonNullElse(headers.get(HttpHeaders.CONTENT_LENGTH), "0"));
    if (hasBody || !isOpen(Refusals.ifMalformed(request::normalizedPath), page)) {
      tokens.check(headers.get(HttpHeaders.AUTHORIZATION));
    }
    // Decoded now, as the schema check would take a bad escape for the node's own failure.
    Refusals.ifMalformed(() -> request.request().params());
    request.next();
  }

  /** Every other body is JSON, whatever it is labelled: curl -d calls it a form. */
  private static void labelAsJson(RoutingContext request) {
    request.request().headers().set(HttpHeaders.CONTENT_TYPE, "application/json");
    request.next();
  }

  private static List<String> parametersOf(OpenAPIRoute route) {
    return route.getOperation().getParameters().stream()
        .filter(parameter -> parameter.getIn() == Location.QUERY)
        .map(Parameter::getName)
        .toList();
  }

  private static boolean isOpen(String path, WebPage page) {
    return path.equals("/healthz") || page.has(path);
  }

  private static void refuse(RoutingContext request) {
    Throwable failure = request.failure();
    Throwable cause =
        failure instanceof HttpException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    if (cause instanceof ValidatorException invalid) {
      Responses.problem(
          request.response(), new EdgewiseException(400, String.valueOf(invalid.getMessage())));
    } else if (!(cause instanceof EdgewiseException) && request.statusCode() < 500) {
      refuse(request, request.statusCode() < 400 ? 400 : request.statusCode());
    } else if (!request.response().closed()) {
      Responses.problem(request.response(), Refusals.of(requireNonNull(cause)));
    }
  }

  private static void refuse(RoutingContext request, int status) {
    String detail =
        switch (status) {
          case 404 -> "no such route; /v1/openapi.yaml lists them";
          case 405 -> "this route does not take " + request.request().method();
          case 413 ->
              "the request is larger than the limit of " + new ByteSize(Wire.MAX_REQUEST_BYTES);
          default -> "the request is malformed";
        };
    Responses.problem(request.response(), new EdgewiseException(status, detail));
  }
}
