package dev.edgewise.node.core.event;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.EventPage;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.event.EventQueries;
import dev.edgewise.node.model.event.EventQueries.Position;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The readers of events at this node, within a limit. On the loop. */
public final class EventReaders {
  static final int MAX_PER_TENANT = 64;

  private static final int MAX_READERS = 128;
  private static final long KEEP_MICROS = 5_000_000;

  /** What they are built from. A node is trusted unless it has been revoked. */
  public record Parts(Loop loop, Peers peers, PeerCalls calls, Predicate<String> trusted) {}

  /** What a reader follows. A null home means all. */
  public record Selection(EventQueries.Filter filter, @Nullable String home) {}

  /** Where a reader begins: at a cursor, else at a time, else now. */
  public record Start(@Nullable String cursor, @Nullable Instant since) {}

  private record NextRequest(String tenant, Selection selection, @Nullable String cursor) {}

  private record Kept(EventFeed feed, Loop.Alarm expiry) {}

  private final Loop loop;
  private final Parts parts;
  private final Map<String, Integer> byTenant = new HashMap<>();
  private final Map<NextRequest, Kept> kept = new HashMap<>();
  private int readers;

  public EventReaders(Parts parts) {
    this.parts = parts;
    this.loop = parts.loop();
  }

  /** Returns a feed, which counts against the tenant until it is closed. It may throw a refusal. */
  public EventFeed open(String tenant, Selection selection, Start start) {
    EventCursor from = cursorOf(start);
    String home = selection.home();
    // One that the cursor names may not have been met yet, after a restart of this node.
    if (home != null
        && !parts.peers().homes().contains(home)
        && (from == null || !from.homes().containsKey(home))) {
      throw new EdgewiseException(404, "no node '" + home + "'; 'edgewise nodes' lists them");
    }
    if (readers >= MAX_READERS || byTenant.getOrDefault(tenant, 0) >= MAX_PER_TENANT) {
      throw new EdgewiseException(
          429,
          "the node is at its limit of %d readers of events, or of %d for one tenant"
              .formatted(MAX_READERS, MAX_PER_TENANT));
    }
    readers++;
    byTenant.merge(tenant, 1, Integer::sum);
    return new EventFeed(parts, selection, from, () -> release(tenant));
  }

  /**
   * Answers with one page. The feed is kept for a moment, or a reader that comes straight back
   * would leave another request with each quiet home for every page.
   */
  public void next(
      String tenant, Selection selection, Start start, Duration hold, Reply<EventPage> reply) {
    Kept earlier = kept.remove(new NextRequest(tenant, selection, start.cursor()));
    if (earlier != null) {
      earlier.expiry().cancel();
    }
    EventFeed feed = earlier == null ? open(tenant, selection, start) : earlier.feed();
    feed.next(
        hold,
        Reply.of(
            page -> {
              keep(new NextRequest(tenant, selection, page.cursor()), feed);
              reply.ok(page);
            },
            refusal -> {
              feed.close();
              reply.refuse(refusal);
            }));
  }

  private void keep(NextRequest key, EventFeed feed) {
    if (feed.isWorthKeeping() && !kept.containsKey(key)) {
      Runnable expire =
          () -> {
            kept.remove(key);
            feed.close();
          };
      kept.put(key, new Kept(feed, loop.after(KEEP_MICROS, expire)));
    } else {
      feed.close();
    }
  }

  private void release(String tenant) {
    readers--;
    byTenant.computeIfPresent(tenant, (same, count) -> count == 1 ? null : count - 1);
  }

  private @Nullable EventCursor cursorOf(Start start) {
    if (start.cursor() != null) {
      return EventCursor.parse(start.cursor());
    }
    if (start.since() == null || start.since().isAfter(loop.wallTime())) {
      return null;
    }
    return new EventCursor(
        Position.at(Collections.max(List.of(start.since(), Instant.EPOCH))), new TreeMap<>());
  }
}
