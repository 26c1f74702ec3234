package dev.edgewise.learning.uplink;

import dev.edgewise.learning.uplink.internal.PermitPool;
import dev.edgewise.learning.uplink.internal.ShadowQueues;
import dev.edgewise.learning.uplink.internal.SharedCell;
import dev.edgewise.learning.uplink.internal.Slot;
import dev.edgewise.learning.uplink.internal.Stake;
import dev.edgewise.learning.uplink.internal.Station;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;

/**
 * An owner, controllers with clocks of their own, and a network between them, in simulated time. A
 * grant that comes after its slot is played as local decoding.
 */
final class SimulatedMacro implements Cell {
  static final long SLOT = 1_000;
  static final int TERM_SLOTS = 100;
  static final long TERM = TERM_SLOTS * SLOT;

  LongSupplier delay = () -> 1;
  IntSupplier copies = () -> 1;
  LongSupplier within = () -> SLOT;

  /** Each pico's queues under backpressure. */
  final List<ShadowQueues> shadows = new ArrayList<>();

  private record Event(long at, long order, Runnable task) {}

  private final Scenario scenario;
  private final UplinkPolicy policy;
  private final Cell onTheirOwn;
  private final List<Node> nodes = new ArrayList<>();
  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
  private long now;
  private long lastNumber;
  private Lessor lessor;
  private PermitPool pool;
  private long silentUntil;

  private SimulatedMacro(Scenario scenario, UplinkPolicy policy) {
    this.scenario = scenario;
    this.policy = policy;
    onTheirOwn = new SynchronousCell(Scenarios.controllers(scenario, UplinkPolicy.LOCAL_ONLY), 0);
    scenario
        .picos()
        .forEach(
            pico -> shadows.add(new ShadowQueues(pico, UplinkPolicy.BACKPRESSURE.create(pico))));
    restartOwner();
  }

  /** Takes the sizes of each controller's groups. The leases are out, and no pico has learned. */
  static SimulatedMacro settled(
      Scenario scenario, UplinkPolicy policy, List<List<Integer>> groups) {
    SimulatedMacro macro = new SimulatedMacro(scenario, policy);
    int first = 0;
    for (List<Integer> sizes : groups) {
      macro.nodes.add(macro.new Node(first, sizes));
      first += sizes.stream().mapToInt(size -> size).sum();
    }
    Scenarios.play(scenario, macro, 3 * TERM_SLOTS);
    for (Node node : macro.nodes) {
      node.controllers.stream()
          .filter(Olius.class::isInstance)
          .forEach(learner -> ((Olius) learner).reset());
    }
    return macro;
  }

  void restartOwner() {
    lessor = new Lessor(scenario.permits(), TERM);
    pool = new PermitPool(TERM, this::after);
    silentUntil = now + Lessor.lifetime(TERM);
  }

  void restartController(int index) {
    Node old = nodes.get(index);
    nodes.set(index, new Node(old.first, old.sizes));
  }

  @Override
  public List<Grant> decide(List<Report> reports) {
    List<Grant> grants = new ArrayList<>(onTheirOwn.decide(reports));
    nodes.forEach(node -> node.report(reports, grants));
    long end = now + SLOT;
    while (!events.isEmpty() && events.peek().at() < end) {
      now = events.peek().at();
      events.remove().task().run();
    }
    now = end;
    return List.copyOf(grants);
  }

  private Runnable after(long wait, Runnable task) {
    Event event = new Event(now + wait, ++lastNumber, task);
    events.add(event);
    return () -> events.remove(event);
  }

  private void send(Runnable arrival) {
    for (int left = copies.getAsInt(); left > 0; left--) {
      after(delay.getAsLong(), arrival);
    }
  }

  private void answer(Bid bid) {
    if (lessor.hear(bid, now) && now >= silentUntil) {
      List<Lease> leases = lessor.allot(now);
      nodes.forEach(node -> send(() -> leases.forEach(node.lessee::take)));
    }
  }

  private final class Node {
    final int first;
    final List<Integer> sizes;
    final long clockOffset = ++lastNumber * 7_919;
    final Lessee lessee = new Lessee("node-" + lastNumber, TERM);
    final SharedCell cell = new SharedCell(lessee, this::stake, SimulatedMacro.this::after);
    final List<Controller> controllers = new ArrayList<>();
    final List<Station> stations = new ArrayList<>();

    Node(int first, List<Integer> sizes) {
      this.first = first;
      this.sizes = sizes;
      for (int pico = 0; pico < sizes.stream().mapToInt(size -> size).sum(); pico++) {
        controllers.add(policy.create(scenario.picos().get(first + pico)));
        stations.add(
            new Station(++lastNumber, controllers.get(pico), List.of(shadows.get(first + pico))));
      }
    }

    void report(List<Report> reports, List<Grant> grants) {
      int from = 0;
      for (int size : sizes) {
        int at = first + from;
        cell.decide(
            new Slot(
                now / SLOT,
                within.getAsLong(),
                stations.subList(from, from + size),
                reports.subList(at, at + size),
                given -> Collections.copy(grants.subList(at, at + size), given)),
            clock());
        from += size;
      }
      if (now % lessee.round() == 0) {
        post(lessee.bid(clock()));
      } else if (lessee.canHandBack()) {
        post(lessee.restate(clock()));
      }
    }

    void post(Bid bid) {
      send(() -> answer(bid));
    }

    void stake(Stake stake) {
      PermitPool addressed = pool;
      send(
          () -> {
            if (addressed == pool) {
              pool.hear(stake, share -> send(() -> cell.take(share, clock())), now);
            }
          });
    }

    long clock() {
      return now + clockOffset;
    }
  }
}
