package dev.edgewise.node.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.internal.client.EventRequest;
import dev.edgewise.api.internal.format.Tags;
import dev.edgewise.node.core.event.EventFeed;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.access.Tokens;
import dev.edgewise.node.server.service.EventService;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The operations that give events: as a stream, and a page at a time. */
public final class EventRoutes {
  private EventRoutes() {}

  public static void addTo(HttpRoutes routes, EventService events, Tokens tokens, Loop loop) {
    routes.add(
        "streamEvents",
        Action.READ,
        request -> {
          EventFeed feed =
              events.open(request.caller(), Refusals.ifMalformed(() -> asked(request)));
          new ServerSentEvents(request, feed, tokens, loop).start();
        });
    routes.add(
        "nextEvents",
        Action.READ,
        EventRequest.class,
        (request, asked) -> request.reply(200, events.next(request.caller(), asked)));
  }

  private static EventRequest asked(ApiRequest request) {
    // The header goes first: a client that reconnects keeps the URL with which it began.
    String last = request.context().request().getHeader("Last-Event-ID");
    return new EventRequest(
        items(request.text("ids")),
        items(request.text("states")),
        requireNonNullElse(request.parsed("tags", Tags::parse), Map.of()),
        request.text("home"),
        request.text("tenant"),
        request.text("since"),
        last == null || last.isEmpty() ? request.text("cursor") : last,
        null);
  }

  private static List<String> items(@Nullable String text) {
    return text == null ? List.of() : List.of(text.split(",", -1));
  }
}
