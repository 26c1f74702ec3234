package dev.edgewise.node.core.event;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobEvent;
import dev.edgewise.api.internal.EventPage;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.event.EventQueries;
import dev.edgewise.node.model.event.EventQueries.Batch;
import dev.edgewise.node.model.event.EventQueries.Entry;
import dev.edgewise.node.model.event.EventQueries.Gap;
import dev.edgewise.node.model.event.EventQueries.Position;
import dev.edgewise.node.model.node.NodeProfile;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One reader's events from every home that it follows, a page at a time. It asks the homes only
 * while the reader waits for a page. On the loop.
 */
public final class EventFeed {
  private static final Duration HOLD = Duration.ofSeconds(5);
  private static final long REVIEW_MICROS = 1_000_000;

  /** An answer that would pass this is dropped, and asked for again. */
  private static final int MAX_KEPT = 4 * HomeEvents.MAX_PER_BATCH;

  /** One home, and what it has answered that the reader has yet to get. */
  private static final class Source {
    final String home;
    final Queue<Entry> entries = new ArrayDeque<>();
    @Nullable Batch batch;
    @Nullable String trouble;
    long retryAt;
    boolean asking;

    /** Whether it may have events that it would give at once. */
    boolean behind = true;

    Source(String home) {
      this.home = home;
    }
  }

  private final Loop loop;
  private final Peers peers;
  private final PeerCalls calls;
  private final Predicate<String> trusted;
  private final EventReaders.Selection selection;
  private final Runnable released;
  private final Map<String, Source> sources = new TreeMap<>();

  /** How far the reader has got. Its map changes. */
  private final EventCursor cursor;

  /** A new reader starts where each home is, since their clocks may differ from this one. */
  private boolean startsNow;

  private boolean first = true;
  private @Nullable Reply<EventPage> waiting;
  private long waitsUntil;
  private Loop.@Nullable Alarm review;
  private int asking;
  private boolean closed;

  /** The last step runs once it is closed and no home holds a request of it. */
  EventFeed(
      EventReaders.Parts parts,
      EventReaders.Selection selection,
      @Nullable EventCursor from,
      Runnable released) {
    this.loop = parts.loop();
    this.peers = parts.peers();
    this.calls = parts.calls();
    this.trusted = parts.trusted();
    this.selection = selection;
    this.released = released;
    startsNow = from == null;
    cursor = from == null ? new EventCursor(Position.at(loop.wallTime()), new TreeMap<>()) : from;
    cursor
        .homes()
        .keySet()
        .removeIf(home -> selection.home() != null && !home.equals(selection.home()));
  }

  /** Answers with the next events, or with none once the time is up. One call at a time. */
  public void next(Duration hold, Reply<EventPage> reply) {
    waiting = reply;
    waitsUntil = loop.nowMicros() + Durations.toMicros(hold);
    loop.later(this::step);
  }

  /** A page that is waited for never comes. */
  public void close() {
    if (!closed) {
      closed = true;
      stopWaiting();
      if (asking == 0) {
        released.run();
      }
    }
  }

  /** Returns whether a new feed at its cursor would have to ask again what this one has asked. */
  boolean isWorthKeeping() {
    return asking > 0
        || sources.values().stream()
            .anyMatch(source -> source.batch != null || source.trouble != null);
  }

  private void step() {
    Reply<EventPage> reply = waiting;
    if (reply == null) {
      return;
    }
    if (!findHomes()) {
      stopWaiting();
      reply.refuse(
          new EdgewiseException(
              400,
              "one stream follows at most %d homes, and this fleet has more; name a home"
                  .formatted(EventCursor.MAX_HOMES)));
      return;
    }
    sources.values().stream().filter(source -> source.behind).forEach(this::ask);
    startsNow = false;
    boolean catchingUp =
        sources.values().stream().anyMatch(source -> source.behind && source.asking);
    // The first page waits for every home, so that what a client does after it is sure to be seen.
    List<JobEvent> events = first && catchingUp ? List.of() : take();
    long left = waitsUntil - loop.nowMicros();
    if (!events.isEmpty() || (left <= 0 && !catchingUp)) {
      first = false;
      stopWaiting();
      reply.ok(new EventPage(events, cursor.text()));
    } else {
      sources.values().forEach(this::ask);
      Optional.ofNullable(review).ifPresent(Loop.Alarm::cancel);
      review = loop.after(left > 0 ? Math.min(left, REVIEW_MICROS) : REVIEW_MICROS, this::step);
    }
  }

  private void stopWaiting() {
    waiting = null;
    Optional.ofNullable(review).ifPresent(Loop.Alarm::cancel);
  }

  /** Returns false if they are too many. Those in the cursor stay, as they may only be away. */
  private boolean findHomes() {
    for (String home : selection.home() == null ? peers.homes() : Set.of(selection.home())) {
      if (!isGone(home) && peers.profileOf(home).map(NodeProfile::rental).isEmpty()) {
        cursor.homes().putIfAbsent(home, new EventCursor.Place(cursor.began(), false));
      }
    }
    if (cursor.homes().size() > EventCursor.MAX_HOMES) {
      return false;
    }
    cursor.homes().keySet().forEach(home -> sources.computeIfAbsent(home, Source::new));
    return true;
  }

  private boolean isGone(String home) {
    return peers.hasLeft(home) || !trusted.test(home);
  }

  private void ask(Source source) {
    if (source.asking || source.batch != null || loop.nowMicros() < source.retryAt) {
      return;
    }
    source.asking = true;
    asking++;
    Reply<Batch> reply =
        Reply.of(batch -> answered(source, batch), refusal -> failed(source, refusal));
    if (peers.isOlderThan(EventQueries.PROTOCOL, source.home)) {
      reply.refuse(new EdgewiseException(501, source.home + " needs an upgrade to give events"));
    } else {
      // One that has failed is asked without a hold, to learn at once that it is back.
      calls.ask(
          source.home,
          new EventQueries.Read(
              selection.filter(),
              startsNow ? null : place(source).position(),
              source.behind || source.trouble != null ? Duration.ZERO : HOLD),
          reply);
    }
  }

  private void answered(Source source, Batch batch) {
    int kept = sources.values().stream().mapToInt(each -> each.entries.size()).sum();
    boolean fits = kept + batch.entries().size() <= MAX_KEPT;
    if (fits) {
      source.batch = batch;
      source.entries.addAll(batch.entries());
    }
    source.behind = batch.more() || !fits;
    source.trouble = null;
    settled(source);
  }

  private void failed(Source source, EdgewiseException refusal) {
    source.trouble = refusal.getMessage();
    source.behind = false;
    source.retryAt = loop.nowMicros() + REVIEW_MICROS;
    settled(source);
  }

  private void settled(Source source) {
    source.asking = false;
    if (--asking == 0 && closed) {
      released.run();
    } else if (waiting != null) {
      loop.later(this::step);
    }
  }

  /** Moves the cursor past all that has come. Each home's events stay in their order. */
  private List<JobEvent> take() {
    List<JobEvent> events = new ArrayList<>();
    // At once, since the cursor of each event must hold for every home.
    sources.values().stream()
        .filter(source -> source.batch != null && !HomeEvents.hasNews(source.batch))
        .forEach(source -> moveTo(source, requireNonNull(source.batch).end()));
    List.copyOf(sources.values()).forEach(source -> addNotices(source, events));
    while (true) {
      Optional<Source> earliest =
          sources.values().stream()
              .filter(source -> !source.entries.isEmpty())
              .min(Comparator.comparing(source -> source.entries.element().at()));
      if (earliest.isEmpty()) {
        break;
      }
      Source source = earliest.get();
      Entry entry = source.entries.remove();
      moveTo(source, new Position(requireNonNull(source.batch).end().incarnation(), entry.stamp()));
      events.add(
          new JobEvent(
              JobEvent.Type.JOB, cursor.text(), entry.at(), source.home, entry.job(), null, null));
    }
    for (Source source : sources.values()) {
      Optional.ofNullable(source.batch).ifPresent(batch -> moveTo(source, batch.end()));
      source.batch = null;
    }
    return events;
  }

  private void addNotices(Source source, List<JobEvent> events) {
    Instant now = loop.wallTime();
    EventCursor.Place place = place(source);
    Batch batch = source.batch;
    if (source.trouble != null && isGone(source.home)) {
      sources.remove(source.home);
      cursor.homes().remove(source.home);
      events.add(missed(source, place.position().time(), now, source.home + " has left the fleet"));
    } else if (place.unreachable() ? batch != null : source.trouble != null) {
      cursor.homes().put(source.home, new EventCursor.Place(place.position(), batch == null));
      JobEvent.Type type = batch == null ? JobEvent.Type.UNREACHABLE : JobEvent.Type.REACHABLE;
      events.add(new JobEvent(type, cursor.text(), now, source.home, null, null, source.trouble));
    }
    if (batch != null && batch.gap() != null) {
      Gap gap = batch.gap();
      moveTo(source, new Position(batch.end().incarnation(), gap.stamp()));
      events.add(missed(source, gap.since(), gap.until(), gap.cause()));
    }
  }

  private JobEvent missed(Source source, Instant since, Instant until, String cause) {
    return new JobEvent(
        JobEvent.Type.MISSED, cursor.text(), until, source.home, null, since, cause);
  }

  private EventCursor.Place place(Source source) {
    return requireNonNull(cursor.homes().get(source.home));
  }

  private void moveTo(Source source, Position position) {
    cursor.homes().put(source.home, new EventCursor.Place(position, place(source).unreachable()));
  }
}
