package dev.edgewise.algorithms.ondisc.simulation;

import dev.edgewise.algorithms.ondisc.Bid;
import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Dispatcher;
import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.internal.Moves;
import dev.edgewise.algorithms.ondisc.internal.Request;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Server;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Servers with several slots, which may have to learn sizes. Under {@code ondisc-plus} waiting jobs
 * move: a withdrawal takes the server's download delay each way, and the job is then uploaded anew.
 */
final class NodeFleet implements Fleet {
  /** How many of a server's next jobs are looked at for a move. */
  private static final int MOVE_CANDIDATES = 4;

  private record Choice(int server, Request request, Demand demand, SimulatedNode.Offer offer) {}

  private final Instance instance;
  private final Simulation.Settings settings;
  private final Dispatcher dispatcher;
  private final Results results;
  private final Knowledge knowledge;
  private final Events events = new Events();

  /** Null at the index of a cloud. */
  private final List<@Nullable SimulatedNode> nodes = new ArrayList<>();

  private final List<Integer> everyServer;
  private final Set<Integer> changed = new TreeSet<>();
  private final Map<Integer, Set<SimulatedNode.Run>> leaving = new HashMap<>();

  NodeFleet(Instance instance, Simulation.Settings settings, Fairness fairness, Results results) {
    this.instance = instance;
    this.settings = settings;
    this.dispatcher = settings.policy().newDispatcher();
    this.results = results;
    this.knowledge = new Knowledge(instance, settings);
    this.everyServer = IntStream.range(0, instance.servers().size()).boxed().toList();
    SimulatedNode.Parts parts = new SimulatedNode.Parts(knowledge, events, results);
    for (int index : everyServer) {
      Server server = instance.servers().get(index);
      if (!server.queue()) {
        nodes.add(null);
      } else if (settings.policy().sharesSlots()) {
        nodes.add(new SharedNode(index, server.slots(), fairness, parts, () -> noteChange(index)));
      } else {
        nodes.add(new SlottedNode(index, server.slots(), settings.policy(), fairness, parts));
      }
    }
  }

  @Override
  public void release(int job) {
    events.runUntil(settings.speed().stepsToWait(instance.jobs().get(job).release()));
    results.accepted(dispatch(job, 0));
  }

  @Override
  public void runToEnd() {
    events.runUntil(Long.MAX_VALUE);
  }

  private Quote dispatch(int job, int moves) {
    Choice choice = choose(job, everyServer).orElseThrow();
    SimulatedNode node = nodes.get(choice.server());
    if (node == null) {
      knowledge.runWhole(job, choice.server(), choice.demand().upload(), events, results, () -> {});
    } else {
      node.send(
          new SimulatedNode.Run(job, choice.request(), choice.offer().slots(), moves),
          choice.demand().upload());
    }
    return choice.offer().quote();
  }

  private Optional<Choice> choose(int job, List<Integer> servers) {
    List<Choice> choices = new ArrayList<>();
    List<Bid> bids = new ArrayList<>();
    for (int server : servers) {
      if (instance.jobs().get(job).runsOn(server)) {
        Request request = knowledge.request(job, server);
        Demand demand = knowledge.demand(job, server, request);
        SimulatedNode node = nodes.get(server);
        SimulatedNode.Offer offer =
            node == null
                ? new SimulatedNode.Offer(Quote.alone(demand), List.of())
                : node.quote(request, demand);
        choices.add(new Choice(server, request, demand, offer));
        bids.add(new Bid(server, offer.quote()));
      }
    }
    return bids.isEmpty()
        ? Optional.empty()
        : Optional.of(choices.get(bids.indexOf(dispatcher.choose(bids))));
  }

  private void noteChange(int server) {
    if (settings.policy() == Policy.ONDISC_PLUS && changed.add(server) && changed.size() == 1) {
      events.after(0, this::moveWaitingJobs);
    }
  }

  /** Only a pair of servers of which one has changed can have a new reason for a move. */
  private void moveWaitingJobs() {
    List<Integer> justChanged = List.copyOf(changed);
    changed.clear();
    for (int server : everyServer) {
      if (nodes.get(server) instanceof SharedNode node) {
        for (SimulatedNode.Run run : node.waiting(MOVE_CANDIDATES)) {
          List<Integer> others =
              (justChanged.contains(server) ? everyServer : justChanged)
                  .stream().filter(other -> other != server).toList();
          choose(run.job, others).ifPresent(there -> considerMove(node, run, there));
        }
      }
    }
  }

  private void considerMove(SharedNode from, SimulatedNode.Run run, Choice there) {
    long delay = knowledge.demand(run.job, from.index, run.request).download();
    Set<SimulatedNode.Run> gone =
        leaving.computeIfAbsent(from.index, unused -> new LinkedHashSet<>());
    if (!Moves.pays(from.stayCost(run, delay, gone), there.offer().quote(), 2 * delay, run.moves)) {
      return;
    }
    run.withdrawing = true;
    gone.add(run);
    SimulatedNode.Run expected = new SimulatedNode.Run(run.job, there.request(), List.of(), 0);
    Optional<SharedNode> target = Optional.ofNullable((SharedNode) nodes.get(there.server()));
    target.ifPresent(node -> node.expect(expected));
    events.after(
        delay,
        () -> {
          gone.remove(run);
          boolean given = from.giveBack(run);
          events.after(
              delay,
              () -> {
                target.ifPresent(node -> node.forget(expected));
                if (given) {
                  dispatch(run.job, run.moves + 1);
                }
              });
        });
  }
}
