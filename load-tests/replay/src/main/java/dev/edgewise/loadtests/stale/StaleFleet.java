package dev.edgewise.loadtests.stale;

import dev.edgewise.algorithms.ondisc.Bid;
import dev.edgewise.algorithms.ondisc.Declines;
import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Dispatcher;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.RemoteQueues;
import dev.edgewise.algorithms.ondisc.Scatter;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.simulation.Outcome;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import dev.edgewise.learning.forecast.Outlook;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * One run in which every edge server is also a home. A job's home is the edge server nearest to it,
 * which knows its own queue exactly and the others from the board.
 */
public final class StaleFleet {
  /** Counts time in hundredths of a tick, so that forecasts of short jobs are not all rounding. */
  public static final Speed STEPS = new Speed(100, 100);

  /** As on a live node, a server trusts its learned pace only after this many runs. */
  public static final int RUNS_THAT_CORRECT_AN_ESTIMATE = 5;

  private static final int SUMMARIES_PER_DELAY = 4;
  private static final int MEAN_JOBS_PER_SPELL = 3;

  private record Event(long time, long sequence, Runnable action) {}

  private record Arrival(int index, Job job, int home, double blur) {}

  /** What one home knows of one server. */
  private static final class View {
    final RemoteQueues queues = new RemoteQueues();
    StaleServer.Report report;

    View(StaleServer.Report first) {
      report = first;
      queues.update(List.of(first.summary()), first.writtenAt(), sent -> true);
    }

    // A dispatch's serial is the time when it reaches the server.
    void learn(StaleServer.Report news) {
      if (!news.equals(report) && news.writtenAt() >= report.writtenAt()) {
        report = news;
        queues.update(
            List.of(news.summary()), news.writtenAt(), sent -> sent.serial() <= news.writtenAt());
      }
    }
  }

  private final Instance instance;
  private final Conditions conditions;
  private final DispatchRule dispatch;
  private final Dispatcher cheapest = Policy.ONDISC.newDispatcher();
  private final SplittableRandom blurs;
  private final SplittableRandom choices;
  private final Queue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::sequence));
  private final List<StaleServer> machines = new ArrayList<>();
  private final Map<Integer, List<View>> viewsByHome = new HashMap<>();
  private final long[] responses;
  private final long boardDelay;
  private List<StaleServer.Report> board;
  private long scheduled;
  private long now;

  private StaleFleet(Instance instance, Conditions conditions, DispatchRule dispatch) {
    this.instance = instance;
    this.conditions = conditions;
    this.dispatch = dispatch;
    this.blurs = new SplittableRandom(conditions.seed()).split();
    this.choices = blurs.split();
    this.responses = new long[instance.jobs().size()];
    double meanJob = instance.jobs().stream().mapToDouble(this::meanSteps).average().orElseThrow();
    this.boardDelay = Math.round(conditions.boardDelay() * meanJob);
    SlowSpells spells =
        new SlowSpells(
            conditions.slowdown(), Math.round(MEAN_JOBS_PER_SPELL * meanJob), conditions.seed());
    for (int server = 0; server < instance.servers().size(); server++) {
      int index = server;
      machines.add(
          new StaleServer(
              server == 0 && conditions.slowdown() > 1 ? spells : SlowSpells.NONE,
              (job, time) -> finished(job, index, time)));
    }
    this.board = reports();
  }

  /**
   * Runs every job to its end. Times are in {@link #STEPS}.
   *
   * @throws ArithmeticException if a time or the cost does not fit 64 bits
   */
  public static Outcome run(
      Instance instance, Conditions conditions, DispatchRule dispatch, IntConsumer progress) {
    StaleFleet fleet = new StaleFleet(instance, conditions, dispatch);
    fleet.scheduleBoard();
    for (int index = 0; index < instance.jobs().size(); index++) {
      fleet.release(index);
      progress.accept(index + 1);
    }
    fleet.runUntil(Long.MAX_VALUE);
    fleet.machines.forEach(machine -> machine.runUntil(Long.MAX_VALUE));
    return Outcome.of(instance, STEPS, fleet.responses, 0);
  }

  /** Only the summaries that are current at some release are taken, so idle time costs nothing. */
  private void scheduleBoard() {
    long period = Math.max(1, boardDelay / SUMMARIES_PER_DELAY);
    instance.jobs().stream()
        .map(job -> Math.max(0, steps(job.release()) - boardDelay) / period * period)
        .distinct()
        .forEach(
            time ->
                at(
                    time,
                    () -> {
                      List<StaleServer.Report> written = reports();
                      at(Math.addExact(time, boardDelay), () -> board = written);
                    }));
  }

  private List<StaleServer.Report> reports() {
    return IntStream.range(0, machines.size()).mapToObj(each -> machine(each).report()).toList();
  }

  private void release(int index) {
    Job job = instance.jobs().get(index);
    runUntil(steps(job.release()));
    int home =
        IntStream.range(0, machines.size())
            .boxed()
            .min(
                Comparator.comparing(this::isCloud)
                    .thenComparing(server -> !job.runsOn(server))
                    .thenComparingLong(job.upload()::on))
            .orElseThrow();
    double noise = conditions.noise();
    place(new Arrival(index, job, home, Math.exp(noise * (blurs.nextGaussian() - noise / 2))), 0);
  }

  private void place(Arrival arrival, int declines) {
    List<View> views =
        viewsByHome.computeIfAbsent(arrival.home(), home -> board.stream().map(View::new).toList());
    List<Outlook> paces = paces(arrival.home(), views);
    List<Bid> bids = bids(arrival, views, paces);
    Bid chosen = choose(bids, arrival, views, paces);
    bids.remove(chosen);
    long rival =
        dispatch == DispatchRule.ONDISC && declines < Declines.MAX_PER_JOB && !bids.isEmpty()
            ? Math.max(cheapest.choose(bids).quote().cost(), chosen.quote().cost())
            : Long.MAX_VALUE;
    Quote quote = chosen.quote();
    long arrivesAt = Math.addExact(now, quote.upload());
    View view = views.get(chosen.server());
    if (chosen.server() != arrival.home() && !isCloud(chosen.server())) {
      view.queues.add(new RemoteQueues.Dispatch(arrivesAt, now, 0, quote.weight(), quote.run()));
    }
    at(
        arrivesAt,
        () -> {
          if (!accepts(arrival, chosen, rival)) {
            StaleServer.Report fresh = machine(chosen.server()).report();
            at(
                Math.addExact(now, quote.download()),
                () -> {
                  view.learn(fresh);
                  place(arrival, declines + 1);
                });
          }
        });
  }

  private Bid choose(List<Bid> bids, Arrival arrival, List<View> views, List<Outlook> paces) {
    Bid best = cheapest.choose(bids);
    return switch (dispatch) {
      case RANDOM -> anyOf(bids);
      case CHEAPEST_QUOTE ->
          anyOf(bids.stream().filter(bid -> bid.quote().cost() == best.quote().cost()).toList());
      case ONDISC, NO_DECLINES ->
          Scatter.among(
              bids,
              best,
              Math.round(
                  task(arrival, best.server()).estimate() * paces.get(best.server()).doubt()),
              bid ->
                  bid.server() == arrival.home() || isCloud(bid.server())
                      ? 0
                      : now - views.get(bid.server()).report.writtenAt(),
              choices);
    };
  }

  private Bid anyOf(List<Bid> bids) {
    return bids.get(choices.nextInt(bids.size()));
  }

  /** Reads the board. A server that has yet to learn its pace is taken to have the usual one. */
  private List<Outlook> paces(int home, List<View> views) {
    List<Optional<Outlook>> paces = new ArrayList<>();
    for (int server = 0; server < views.size(); server++) {
      views.get(server).learn(board.get(server));
      paces.add(server == home ? machine(server).pace() : views.get(server).report.pace());
    }
    Outlook usualPace =
        Outlook.average(paces.stream().flatMap(Optional::stream).toList())
            .orElse(Outlook.assumed(1));
    return paces.stream().map(pace -> pace.orElse(usualPace)).toList();
  }

  private List<Bid> bids(Arrival arrival, List<View> views, List<Outlook> paces) {
    Job job = arrival.job();
    List<Bid> bids = new ArrayList<>();
    for (int server = 0; server < views.size(); server++) {
      if (job.runsOn(server)) {
        Demand demand =
            new Demand(
                job.weight(),
                forecast(task(arrival, server), paces.get(server)),
                steps(job.upload().on(server)),
                steps(job.download().on(server)));
        View view = views.get(server);
        bids.add(
            new Bid(
                server,
                server == arrival.home()
                    ? machine(server).quote(demand)
                    : dispatch == DispatchRule.CHEAPEST_QUOTE
                        ? view.report.summary().quote(demand)
                        : view.queues.quote(0, now, demand)));
      }
    }
    return bids;
  }

  private boolean accepts(Arrival arrival, Bid offer, long rival) {
    int server = offer.server();
    StaleServer machine = machine(server);
    StaleServer.Task task = task(arrival, server);
    if (isCloud(server)) {
      at(Math.addExact(now, task.size()), () -> machine(server).finish(task, task.size()));
      return true;
    }
    long work = machine.pace().map(pace -> forecast(task, pace)).orElse(offer.quote().run());
    long trueCost = machine.quote(new Demand(task.weight(), work, 0, 0)).cost();
    if (Declines.clearlyWorse(trueCost, rival)) {
      return false;
    }
    machine.add(task, work);
    return true;
  }

  private long forecast(StaleServer.Task task, Outlook pace) {
    return Math.max(1, Math.round(task.estimate() * pace.cautious(conditions.caution())));
  }

  private static StaleServer.Task task(Arrival arrival, int server) {
    long size = steps(arrival.job().processing().on(server));
    return new StaleServer.Task(
        arrival.index(), arrival.job().weight(), size, (double) size * arrival.blur());
  }

  private void finished(int index, int server, long time) {
    Job job = instance.jobs().get(index);
    responses[index] = Math.addExact(time - steps(job.release()), steps(job.download().on(server)));
  }

  private StaleServer machine(int server) {
    StaleServer machine = machines.get(server);
    machine.runUntil(now);
    return machine;
  }

  private void at(long time, Runnable action) {
    events.add(new Event(time, scheduled++, action));
  }

  private void runUntil(long time) {
    while (!events.isEmpty() && events.element().time() <= time) {
      Event event = events.remove();
      now = event.time();
      event.action().run();
    }
    now = time;
  }

  private boolean isCloud(int server) {
    return !instance.servers().get(server).queue();
  }

  private double meanSteps(Job job) {
    return IntStream.range(0, instance.servers().size())
        .filter(job::runsOn)
        .mapToDouble(server -> (double) steps(job.processing().on(server)))
        .average()
        .orElseThrow();
  }

  private static long steps(long ticks) {
    return Math.multiplyExact(ticks, STEPS.numerator());
  }
}
