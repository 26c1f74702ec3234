package dev.edgewise.node.http;

import dev.edgewise.node.access.Action;
import io.vertx.core.Handler;
import io.vertx.ext.web.RoutingContext;
import org.jspecify.annotations.Nullable;

/** What serves one operation of the OpenAPI file, and what it needs of the token, if anything. */
record Operation(@Nullable Action action, Handler<RoutingContext> handler) {}
