package dev.edgewise.node.core.worker;

import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.learning.LearningCurve;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.run.Assignment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a worker has done lately, for people to look at. It is bounded, and in memory alone. */
public final class AttemptHistory {
  private static final int MAX_ENDED = 1_000;

  /**
   * A stretch for which an attempt held some slots, in the loop's microseconds.
   *
   * @param merged whether it stands for several turns, and the pauses between them
   */
  record Turn(List<Integer> slots, long from, long to, boolean merged) {
    Turn(List<Integer> slots, long from, long to) {
      this(slots, from, to, false);
    }

    Turn through(Turn later) {
      return new Turn(
          Stream.concat(slots.stream(), later.slots.stream()).distinct().toList(),
          from,
          later.to,
          true);
    }
  }

  /**
   * What the worker did in a window.
   *
   * @param cutShort whether the window had more tracks than these
   * @param busySlots how many are in use now, by any tenant
   * @param attemptsEnded since the node started
   * @param forecastError of run times, each as a share of the larger time
   */
  public record Extract(
      List<AttemptTimeline> tracks,
      boolean cutShort,
      int busySlots,
      long attemptsEnded,
      List<LearningCurve.Point> forecastError) {}

  /** An attempt without its spec, which may be large. */
  private record Entry(
      String id,
      String tenant,
      String home,
      int attempt,
      int weight,
      JobState state,
      long ranMicros,
      int pauses,
      List<Turn> turns) {
    static Entry of(Attempt attempt, JobState state) {
      Assignment assignment = attempt.assignment();
      return new Entry(
          String.valueOf(assignment.spec().id()),
          assignment.tenant(),
          assignment.home(),
          assignment.attempt(),
          assignment.spec().weight(),
          state,
          attempt.ranMicros(),
          attempt.preemptions(),
          attempt.turns());
    }

    long lastSeen() {
      return turns.get(turns.size() - 1).to();
    }

    /** Returns a track for each slot that it has been in. */
    Stream<AttemptTimeline> tracks(long now) {
      return turns.stream()
          .flatMap(turn -> turn.slots().stream())
          .distinct()
          .map(slot -> track(slot, now));
    }

    private AttemptTimeline track(int slot, long now) {
      return new AttemptTimeline(
          id,
          tenant,
          home,
          attempt,
          slot,
          weight,
          state,
          turns.stream()
              .filter(turn -> turn.slots().contains(slot))
              .map(
                  turn ->
                      new AttemptTimeline.Turn(
                          (now - turn.from()) / 1_000,
                          Math.max(0, now - turn.to()) / 1_000,
                          turn.merged()))
              .toList(),
          ranMicros / 1_000,
          pauses);
    }
  }

  private final Loop loop;
  private final Allocator allocator;
  private final Deque<Entry> newestFirst = new ArrayDeque<>();
  private final LearningCurve forecastError = new LearningCurve();
  private long ended;
  private long forgottenUntil = Long.MIN_VALUE;

  AttemptHistory(Loop loop, Allocator allocator) {
    this.loop = loop;
    this.allocator = allocator;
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

  /** Returns the attempts of the window that ends now, open ones first. A null tenant means all. */
  public Extract extract(@Nullable String tenant, Duration window, int limit) {
    // Read first, so that a turn which goes on ends at "0 ms ago" however long this takes.
    long now = loop.nowMicros();
    List<Entry> open =
        allocator.residents().stream()
            .filter(Attempt::isLaunched)
            .map(attempt -> Entry.of(attempt, attempt.state()))
            .toList();
    long since = now - Durations.toMicros(window);
    List<Entry> shown =
        Stream.concat(
                open.stream(), newestFirst.stream().filter(entry -> entry.lastSeen() >= since))
            .filter(entry -> tenant == null || tenant.equals(entry.tenant()))
            .toList();
    return new Extract(
        shown.stream().limit(limit).flatMap(entry -> entry.tracks(now)).toList(),
        shown.size() > limit || forgottenUntil >= since,
        busySlots(),
        ended,
        forecastError.points());
  }

  private int busySlots() {
    return (int)
        allocator.residents().stream()
            .flatMap(attempt -> attempt.slotsInUse().stream())
            .distinct()
            .count();
  }
}
