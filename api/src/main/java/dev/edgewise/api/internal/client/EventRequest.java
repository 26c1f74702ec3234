package dev.edgewise.api.internal.client;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.edgewise.api.internal.format.Tags;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Asks for the next page of events. What is null or empty selects all.
 *
 * @param since where to begin without a cursor, as a span, a day or a time; now if null
 * @param hold how long to wait for an event
 */
public record EventRequest(
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> ids,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> states,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> tags,
    @Nullable String home,
    @Nullable String tenant,
    @Nullable String since,
    @Nullable String cursor,
    @JsonProperty("wait") @Nullable Duration hold) {
  public static final String ROUTE = "/v1/events/next";

  /** Well within the time after which clients and the event bus give up on an answer. */
  public static final Duration LONGEST_HOLD = Duration.ofSeconds(20);

  private static final int MAX_IDS = 100;
  private static final int MAX_ID_LENGTH = 128;

  public EventRequest {
    ids = List.copyOf(requireNonNullElse(ids, List.of()));
    states = List.copyOf(requireNonNullElse(states, List.of()));
    tags = Map.copyOf(Tags.check(requireNonNullElse(tags, Map.of())));
    if (ids.size() > MAX_IDS
        || ids.stream().anyMatch(id -> id.isEmpty() || id.length() > MAX_ID_LENGTH)) {
      throw new IllegalArgumentException(
          "ids takes the ids of at most " + MAX_IDS + " jobs; select more by a tag");
    }
  }

  /** Returns the request that follows a page, and waits for news. */
  public EventRequest after(String pageCursor) {
    return new EventRequest(ids, states, tags, home, tenant, null, pageCursor, LONGEST_HOLD);
  }
}
