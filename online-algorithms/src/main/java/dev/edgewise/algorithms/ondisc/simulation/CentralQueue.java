package dev.edgewise.algorithms.ondisc.simulation;

import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.ondisc.Bid;
import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Dispatcher;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One queue for all servers. A job leaves it when a server has slots free, goes to the one of those
 * where it should end soonest, and is never paused. In its favour, its upload to every server
 * begins at its release, and a job that does not fit holds up no other.
 */
final class CentralQueue implements Fleet {
  /** Jobs that the same servers could take. */
  private record Shape(BitSet servers, int cpus) {}

  private final Instance instance;
  private final Speed speed;
  private final Results results;
  private final Knowledge knowledge;
  private final Dispatcher dispatcher;
  private final Events events = new Events();
  private final Comparator<Integer> order;
  private final Map<Shape, Queue<Integer>> waiting = new LinkedHashMap<>();
  private final int[] freeSlots;
  private boolean serviceIsDue;

  CentralQueue(Instance instance, Simulation.Settings settings, Results results) {
    this.instance = instance;
    this.speed = settings.speed();
    this.results = results;
    this.knowledge = new Knowledge(instance, settings);
    this.dispatcher = settings.policy().newDispatcher();
    boolean byWeight = settings.policy() == Policy.CENTRAL_PRIORITY;
    this.order =
        Comparator.<Integer>comparingLong(job -> byWeight ? -instance.jobs().get(job).weight() : 0)
            .thenComparing(Comparator.naturalOrder());
    this.freeSlots =
        instance.servers().stream()
            .mapToInt(server -> server.queue() ? server.slots() : Integer.MAX_VALUE)
            .toArray();
  }

  @Override
  public void release(int index) {
    Job job = instance.jobs().get(index);
    long release = speed.stepsToWait(job.release());
    // Jobs released together all join the queue before any leaves it.
    if (release > events.now()) {
      events.runUntil(release);
    }
    BitSet servers = new BitSet();
    IntStream.range(0, freeSlots.length).filter(job::runsOn).forEach(servers::set);
    waiting
        .computeIfAbsent(
            new Shape(servers, job.description().cpus()), unused -> new PriorityQueue<>(order))
        .add(index);
    serveSoon();
  }

  @Override
  public void runToEnd() {
    events.runUntil(Long.MAX_VALUE);
  }

  private void serveSoon() {
    if (!serviceIsDue) {
      serviceIsDue = true;
      events.after(0, this::serve);
    }
  }

  private void serve() {
    serviceIsDue = false;
    for (Shape shape = next(); shape != null; shape = next()) {
      Queue<Integer> queue = requireNonNull(waiting.get(shape));
      start(queue.remove(), shape);
      if (queue.isEmpty()) {
        waiting.remove(shape);
      }
    }
  }

  private @Nullable Shape next() {
    return waiting.entrySet().stream()
        .filter(each -> free(each.getKey()).findAny().isPresent())
        .min(Comparator.comparing(each -> each.getValue().element(), order))
        .map(Map.Entry::getKey)
        .orElse(null);
  }

  private IntStream free(Shape shape) {
    return shape.servers().stream().filter(server -> freeSlots[server] >= shape.cpus());
  }

  private void start(int job, Shape shape) {
    long waited = events.now() - speed.stepsToWait(instance.jobs().get(job).release());
    Bid winner =
        dispatcher.choose(
            free(shape)
                .mapToObj(
                    server -> {
                      Demand all = knowledge.demand(job, server, knowledge.request(job, server));
                      return new Bid(
                          server,
                          Quote.alone(
                              new Demand(
                                  all.weight(),
                                  all.work(),
                                  Math.max(0, all.upload() - waited),
                                  all.download())));
                    })
                .toList());
    results.accepted(winner.quote());
    freeSlots[winner.server()] -= shape.cpus();
    knowledge.runWhole(
        job,
        winner.server(),
        winner.quote().upload(),
        events,
        results,
        () -> {
          freeSlots[winner.server()] += shape.cpus();
          serveSoon();
        });
  }
}
