package dev.edgewise.node.server.colocation;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.learning.colocation.Experience;
import dev.edgewise.learning.colocation.Groups;
import dev.edgewise.learning.colocation.Usage;
import dev.edgewise.node.core.learning.LearnedModel;
import dev.edgewise.node.core.learning.Models;
import dev.edgewise.node.core.port.BackgroundExecutor;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.worker.ColocationModel;
import dev.edgewise.node.model.node.NodeProfile;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The latest readings of a site's nodes, from which each of them learns. On the node's loop. */
public final class Colocation implements ColocationModel, LearnedModel {
  public static final String NAME = "colocation";
  private static final int MAX_READINGS = 2_000;
  private static final int SHARED_READINGS = 32;
  private static final int MAX_JOBS_IN_READING = 64;
  private static final long NUMBERS_PER_START = 1 << 20;

  /** A node's own latest readings. Their numbers rise, also across restarts. */
  public record Shared(String node, long lastNumber, List<Experience.Reading> readings) {}

  /** The groups and chances follow from the readings, and are there to be looked at. */
  public record State(
      long samples,
      Map<String, Long> lastNumbers,
      Map<String, Integer> groups,
      List<List<Double>> chances,
      List<Experience.Reading> readings) {}

  private final NodeProfile node;
  private final Deque<Experience.Reading> readings = new ArrayDeque<>();
  private final Deque<Experience.Reading> own = new ArrayDeque<>();
  private final Map<String, Long> lastNumbers = new TreeMap<>();
  private Experience experience = new Experience(List.of());
  private long ownNumber;
  private long samples;
  private long refused;
  private long resets;
  private boolean stale;

  public Colocation(NodeProfile node) {
    this.node = node;
    this.ownNumber = node.incarnation() * NUMBERS_PER_START;
  }

  /** Begins to sample. The supplier gives the kinds of the jobs that are running. */
  public void start(
      Models models,
      Loop loop,
      BackgroundExecutor background,
      Duration period,
      Supplier<List<String>> running,
      Consumer<Shared> board) {
    for (State saved : models.recover(NAME, State.class)) {
      readings.addAll(saved.readings());
      lastNumbers.putAll(saved.lastNumbers());
      samples = saved.samples();
      stale = true;
    }
    models.add(NAME, this);
    background.run(
        UsageMeter::new,
        Reply.of(
            meter -> new Sampling(meter, loop, background, period, running, board).begin(),
            failure -> refused++));
  }

  /** Takes an entry of the board, which may be old or repeated. */
  public void hear(Shared shared) {
    long unheard = shared.lastNumber() - lastNumbers.getOrDefault(shared.node(), 0L);
    if (!shared.node().equals(node.name()) && unheard > 0) {
      lastNumbers.put(shared.node(), shared.lastNumber());
      shared.readings().stream()
          .skip(Math.max(0, shared.readings().size() - unheard))
          .forEach(this::keep);
    }
  }

  @Override
  public Experience experience() {
    return experience;
  }

  @Override
  public Counts counts() {
    return new Counts(samples, refused, readings.size() * Usage.class.getRecordComponents().length);
  }

  @Override
  public State state() {
    return new State(
        samples,
        Map.copyOf(lastNumbers),
        experience.groups(),
        IntStream.rangeClosed(0, Groups.MOST)
            .mapToObj(
                group -> DoubleStream.of(experience.preferences().chances(group)).boxed().toList())
            .toList(),
        List.copyOf(readings));
  }

  @Override
  public void reset() {
    readings.clear();
    own.clear();
    experience = new Experience(List.of());
    samples = 0;
    refused = 0;
    resets++;
  }

  private void keep(Experience.Reading reading) {
    append(readings, reading, MAX_READINGS);
    samples++;
    stale = true;
  }

  private static void append(
      Deque<Experience.Reading> latest, Experience.Reading reading, int most) {
    latest.add(reading);
    if (latest.size() > most) {
      latest.remove();
    }
  }

  private final class Sampling {
    private final UsageMeter meter;
    private final Loop loop;
    private final BackgroundExecutor background;
    private final long periodMicros;
    private final Supplier<List<String>> running;
    private final Consumer<Shared> board;

    Sampling(
        UsageMeter meter,
        Loop loop,
        BackgroundExecutor background,
        Duration period,
        Supplier<List<String>> running,
        Consumer<Shared> board) {
      this.meter = meter;
      this.loop = loop;
      this.background = background;
      this.periodMicros = Durations.toMicros(period);
      this.running = running;
      this.board = board;
    }

    void begin() {
      List<String> kinds = running.get();
      loop.after(
          periodMicros,
          () -> {
            // A period in which jobs of other kinds came or went describes neither set.
            boolean steady =
                !kinds.isEmpty()
                    && kinds.size() <= MAX_JOBS_IN_READING
                    && kinds.equals(running.get());
            background.run(
                meter::read,
                Reply.of(
                    usage -> end(steady ? kinds : List.of(), usage),
                    failure -> end(List.of(), Optional.empty())));
          });
    }

    private void end(List<String> kinds, Optional<Usage> usage) {
      if (usage.isEmpty()) {
        refused++;
      } else if (!kinds.isEmpty()) {
        Experience.Reading reading = new Experience.Reading(kinds, usage.get());
        keep(reading);
        append(own, reading, SHARED_READINGS);
        ownNumber++;
      }
      board.accept(new Shared(node.name(), ownNumber, List.copyOf(own)));
      if (stale) {
        stale = false;
        long resetsBefore = resets;
        List<Experience.Reading> all = List.copyOf(readings);
        background.run(
            () -> new Experience(all),
            Reply.of(
                learned -> experience = resets == resetsBefore ? learned : experience,
                failure -> refused++));
      }
      begin();
    }
  }
}
