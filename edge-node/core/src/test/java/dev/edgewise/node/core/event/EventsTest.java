package dev.edgewise.node.core.event;

import static dev.edgewise.api.JobEvent.Type.JOB;
import static dev.edgewise.api.JobEvent.Type.MISSED;
import static dev.edgewise.api.JobEvent.Type.REACHABLE;
import static dev.edgewise.api.JobEvent.Type.UNREACHABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobEvent;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.EventPage;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.simulation.SimDriver;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.core.simulation.SimNode;
import dev.edgewise.node.model.event.EventQueries;
import dev.edgewise.node.model.node.Protocol;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Events in simulated time. */
class EventsTest {
  private static final EventQueries.Filter ANY =
      new EventQueries.Filter(null, List.of(), List.of(), Map.of());

  private final SimFleet fleet = new SimFleet(1);
  private final SimNode a = fleet.start("a");
  private final SimNode b = fleet.start("b");

  /** A client that asks for one page after another. */
  private static final class Reader {
    final EventReaders.Selection selection;
    SimNode node;
    String cursor;

    Reader(SimNode node, EventQueries.Filter filter) {
      this.node = node;
      selection = new EventReaders.Selection(filter, null);
      page(null, Duration.ZERO);
    }

    List<JobEvent> page(Instant since, Duration hold) {
      EventPage page =
          node.await(
              reply ->
                  node.core()
                      .eventReaders()
                      .next("t", selection, new EventReaders.Start(cursor, since), hold, reply));
      cursor = page.cursor();
      return page.events();
    }

    /** Reads until nothing has come for three seconds. */
    List<JobEvent> all() {
      List<JobEvent> events = new ArrayList<>();
      while (events.addAll(page(null, Duration.ofSeconds(3)))) {}
      return events;
    }
  }

  private static JobSpec.Builder job(String id, int failingAttempts) {
    return SimDriver.job(id, Duration.ofMillis(100), failingAttempts);
  }

  private static List<String> changes(List<JobEvent> events) {
    return events.stream()
        .filter(event -> event.type() == JOB)
        .map(event -> event.job().id() + " " + event.job().state().label())
        .toList();
  }

  private void pass(int seconds) {
    fleet.time.runFor(Duration.ofSeconds(seconds));
  }

  /** Adds events alone, which is much quicker than jobs. */
  private void flood(HomeEvents events, int count) {
    a.submit(job("model", 0));
    pass(1);
    Job model = a.job("model");
    IntStream.range(0, count).forEach(n -> events.add(model, null));
  }

  @Test
  void eachChangeOfAJobAtAnyHomeComesOnceAndInOrder() {
    a.submit(job("before", 0));
    pass(1);
    Reader reader = new Reader(a, ANY);
    b.submit(job("j", 1).retries(1));

    List<JobEvent> events = reader.all();
    assertThat(changes(events))
        .containsExactly(
            "j queued", "j running", "j queued", "j queued", "j running", "j succeeded");
    assertThat(events).allMatch(event -> event.home().equals("b"));
    assertThat(events.get(2).job().reason()).contains("retry");
  }

  @Test
  void filtersSelectByTenantTagStateAndId() {
    Reader tenant =
        new Reader(
            b, new EventQueries.Filter("x", List.of(), List.of(JobState.SUCCEEDED), Map.of()));
    Reader tagged =
        new Reader(
            b,
            new EventQueries.Filter(null, List.of(), List.of(JobState.RUNNING), Map.of("k", "v")));
    Reader named =
        new Reader(b, new EventQueries.Filter(null, List.of("three"), List.of(), Map.of()));
    a.submit("x", job("one", 0));
    a.submit(job("two", 0).tag("k", "v"));
    a.submit(job("three", 1));

    assertThat(changes(tenant.all())).containsExactly("one succeeded");
    assertThat(changes(tagged.all())).containsExactly("two running");
    assertThat(changes(named.all())).startsWith("three queued").endsWith("three failed");
  }

  @Test
  void arrayIsOneJobUnlessItsTasksAreAskedFor() {
    Reader all = new Reader(a, ANY);
    Reader tasks =
        new Reader(
            a,
            new EventQueries.Filter(
                null, List.of(), List.of(JobState.SUCCEEDED), Map.of("array", "j")));
    a.submit(job("j", 0).array("0-1"));

    assertThat(changes(all.all())).containsExactly("j queued", "j running", "j succeeded");
    assertThat(changes(tasks.all())).containsExactlyInAnyOrder("j.0 succeeded", "j.1 succeeded");
  }

  @Test
  void readerThatMovesBetweenNodesAndStopsWithinPagesGetsEachEventOnce() {
    Reader steady = new Reader(a, ANY);
    Reader restless = new Reader(a, ANY);
    Random random = new Random(1);
    List<JobEvent> seen = new ArrayList<>();
    for (int round = 0; round < 40; round++) {
      (random.nextBoolean() ? a : b).submit(job("j" + round, 0));
      a.settings.clockSkewMicros = random.nextInt(-5, 5) * 60_000_000L;
      restless.node = random.nextBoolean() ? a : b;
      List<JobEvent> page = restless.page(null, Duration.ofSeconds(1));
      List<JobEvent> read = page.subList(0, 1 + random.nextInt(page.size()));
      seen.addAll(read);
      restless.cursor = read.get(read.size() - 1).cursor();
    }
    seen.addAll(restless.all());

    assertThat(changes(seen))
        .hasSizeGreaterThanOrEqualTo(120)
        .containsExactlyInAnyOrderElementsOf(changes(steady.all()));
  }

  @Test
  void homeThatIsCutOffIsNamedAndNothingOfItIsLost() {
    Reader reader = new Reader(a, ANY);
    Runnable heal = fleet.isolate(b);
    b.submit(job("j", 0).require("node", "b"));
    pass(20);
    assertThat(reader.all()).extracting(JobEvent::type).containsExactly(UNREACHABLE);
    heal.run();

    assertThat(reader.all()).extracting(JobEvent::type).containsExactly(REACHABLE, JOB, JOB, JOB);
  }

  @Test
  void restartLeavesAGapThatIsNamedAlsoIfTheClockWentBack() {
    Reader reader = new Reader(a, ANY);
    Instant lastLooked = a.loop().wallTime();
    a.submit(job("lost", 0));
    pass(2);
    a.crash();
    a.settings.clockSkewMicros = -3_600_000_000L;
    a.start();
    a.submit(job("j", 0));
    pass(2);

    List<JobEvent> events = reader.all();
    assertThat(events).extracting(JobEvent::type).containsExactly(MISSED, JOB, JOB, JOB);
    assertThat(events.get(0).since()).isBetween(lastLooked.minusSeconds(1), lastLooked);
    assertThat(events.get(0).detail()).isEqualTo("a has restarted");
  }

  @Test
  void slowReaderIsToldWhatItMissedAndGetsTheRest() {
    Reader reader = new Reader(a, ANY);
    flood(a.core().events(), EventRing.MAX_ENTRIES + 10);

    List<JobEvent> events = reader.all();
    assertThat(events).hasSize(1 + EventRing.MAX_ENTRIES);
    assertThat(events.get(0).type()).isEqualTo(MISSED);
    assertThat(events.get(0).since()).isBefore(events.get(0).at());
  }

  @Test
  void readerMayBeginInThePastAndFollowsAHomeThatJoins() {
    Instant before = a.loop().wallTime();
    a.submit(job("early", 0));
    pass(1);
    Reader reader = new Reader(a, ANY);
    reader.cursor = null;
    assertThat(changes(reader.page(before.minusMillis(1), Duration.ZERO))).hasSize(3);
    fleet.start("c").submit(job("late", 0));
    pass(1);

    assertThat(reader.all()).extracting(JobEvent::type).containsExactly(JOB, JOB, JOB);
  }

  @Test
  void olderHomeIsNamedAndNotAsked() {
    Reader reader = new Reader(a, ANY);
    fleet.start(
        "old", settings -> settings.protocol = new Protocol(3, 2, Protocol.CURRENT.capabilities()));

    assertThat(reader.all())
        .extracting(JobEvent::detail)
        .containsExactly("old needs an upgrade to give events");
  }

  @Test
  void readersAreLimitedForEachTenantUntilTheyHaveGone() {
    EventReaders readers = a.core().eventReaders();
    Function<String, EventFeed> open =
        tenant ->
            readers.open(
                tenant, new EventReaders.Selection(ANY, null), new EventReaders.Start(null, null));
    List<EventFeed> feeds =
        Stream.generate(() -> open.apply("x")).limit(EventReaders.MAX_PER_TENANT).toList();
    feeds.forEach(feed -> feed.next(Duration.ofMinutes(1), Reply.ignored()));
    pass(1);
    assertThatThrownBy(() -> open.apply("x")).hasMessageContaining("limit");
    assertThat(open.apply("y")).isNotNull();
    feeds.forEach(EventFeed::close);
    pass(6);

    assertThat(Stream.generate(() -> open.apply("x")).limit(EventReaders.MAX_PER_TENANT).toList())
        .isNotEmpty();
  }
}
