package dev.edgewise.node.worker;

import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.protocol.LearningCurve;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.Order;
import dev.edgewise.node.protocol.Track;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a worker has done lately, for people to look at. It is bounded, and in memory alone. */
public final class Logbook {
  private static final int MAX_ENDED = 1_000;

  /** A stretch for which an attempt held its slot, in the loop's microseconds. */
  record Turn(long from, long to) {}

  /** The latest tracks, and whether the window had more. */
  public record Extract(List<Track> tracks, boolean cutShort) {}

  /** An attempt without its spec, which may be large. */
  private record Entry(
      String id,
      String tenant,
      String home,
      int attempt,
      int slot,
      int weight,
      JobState state,
      List<Turn> turns) {
    static Entry of(Attempt attempt, JobState state) {
      Order order = attempt.order();
      return new Entry(
          String.valueOf(order.spec().id()),
          order.tenant(),
          order.home(),
          order.attempt(),
          attempt.slot(),
          order.spec().weight(),
          state,
          attempt.turns());
    }

    long lastSeen() {
      return turns.get(turns.size() - 1).to();
    }

    Track track(long now) {
      return new Track(
          id,
          tenant,
          home,
          attempt,
          slot,
          weight,
          state,
          turns.stream()
              .map(turn -> new Track.Turn((now - turn.from()) / 1_000, (now - turn.to()) / 1_000))
              .toList());
    }
  }

  private final Loop loop;
  private final Admission admission;
  private final Deque<Entry> newestFirst = new ArrayDeque<>();
  private final LearningCurve forecastError = new LearningCurve();
  private long ended;
  private long forgottenUntil = Long.MIN_VALUE;

  Logbook(Loop loop, Admission admission) {
    this.loop = loop;
    this.admission = admission;
  }

  void ended(Attempt attempt, JobState state) {
    if (attempt.isLaunched()) {
      ended++;
      newestFirst.addFirst(Entry.of(attempt, state));
      if (newestFirst.size() > MAX_ENDED) {
        forgottenUntil = Math.max(forgottenUntil, newestFirst.removeLast().lastSeen());
      }
    }
  }

  void runMeasured(long forecastMicros, long ranMicros) {
    long larger = Math.max(1, Math.max(forecastMicros, ranMicros));
    forecastError.add((double) Math.abs(ranMicros - forecastMicros) / (double) larger);
  }

  /** Returns how many attempts have run and ended since the node started. */
  public long attemptsEnded() {
    return ended;
  }

  /** Returns the error of the run-time forecasts, each as a share of the larger time. */
  public List<LearningCurve.Point> forecastError() {
    return forecastError.points();
  }

  /** Returns the attempts of the window that ends now, open ones first. A null tenant means all. */
  public Extract extract(@Nullable String tenant, Duration window, int limit) {
    List<Entry> open =
        admission.residents().stream()
            .filter(Attempt::isLaunched)
            .map(attempt -> Entry.of(attempt, attempt.state()))
            .toList();
    long now = loop.nowMicros();
    long since = now - Durations.toMicros(window);
    List<Entry> shown =
        Stream.concat(
                open.stream(), newestFirst.stream().filter(entry -> entry.lastSeen() >= since))
            .filter(entry -> tenant == null || tenant.equals(entry.tenant()))
            .toList();
    return new Extract(
        shown.stream().limit(limit).map(entry -> entry.track(now)).toList(),
        shown.size() > limit || forgottenUntil >= since);
  }
}
