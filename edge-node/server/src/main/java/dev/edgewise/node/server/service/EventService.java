package dev.edgewise.node.server.service;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.EventPage;
import dev.edgewise.api.internal.client.EventRequest;
import dev.edgewise.node.core.event.EventFeed;
import dev.edgewise.node.core.event.EventReaders;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.model.event.EventQueries;
import dev.edgewise.node.server.access.Caller;
import dev.edgewise.node.server.access.Tokens;
import dev.edgewise.node.support.Futures;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** Gives callers the events that their tokens may see, for as long as those are valid. */
public final class EventService {
  private final EventReaders readers;
  private final Tokens tokens;
  private final Loop loop;

  public EventService(EventReaders readers, Tokens tokens, Loop loop) {
    this.readers = readers;
    this.tokens = tokens;
    this.loop = loop;
  }

  /** The caller of this must close the feed, and check the token before it passes a page on. */
  public EventFeed open(Caller caller, EventRequest request) {
    return readers.open(caller.tenant(), selection(caller, request), start(request));
  }

  public Future<EventPage> next(Caller caller, EventRequest request) {
    Duration hold =
        Collections.min(
            List.of(requireNonNullElse(request.hold(), Duration.ZERO), EventRequest.LONGEST_HOLD));
    return Futures.<EventPage>of(
            reply ->
                readers.next(
                    caller.tenant(), selection(caller, request), start(request), hold, reply))
        .compose(
            page ->
                tokens.isRevoked(caller)
                    ? Future.failedFuture(new EdgewiseException(401, "the token has been revoked"))
                    : Future.succeededFuture(page));
  }

  private static EventReaders.Selection selection(Caller caller, EventRequest request) {
    List<JobState> states =
        Refusals.ifMalformed(
            () ->
                request.states().stream()
                    .map(String::strip)
                    .map(JobState::named)
                    .distinct()
                    .toList());
    return new EventReaders.Selection(
        new EventQueries.Filter(
            caller.tenantListed(request.tenant()), request.ids(), states, request.tags()),
        request.home());
  }

  private EventReaders.Start start(EventRequest request) {
    String since = request.since();
    return new EventReaders.Start(
        request.cursor(),
        since == null ? null : Refusals.ifMalformed(() -> Since.parse(since, loop.wallTime())));
  }
}
