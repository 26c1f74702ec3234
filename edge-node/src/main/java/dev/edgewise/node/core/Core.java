package dev.edgewise.node.core;

import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.node.gang.Marshal;
import dev.edgewise.node.gang.Seating;
import dev.edgewise.node.home.Home;
import dev.edgewise.node.home.JobStore;
import dev.edgewise.node.home.Patience;
import dev.edgewise.node.home.Placer;
import dev.edgewise.node.home.Submissions;
import dev.edgewise.node.peers.Circle;
import dev.edgewise.node.peers.Network;
import dev.edgewise.node.peers.Peers;
import dev.edgewise.node.protocol.BoardEntry;
import dev.edgewise.node.protocol.Broker;
import dev.edgewise.node.protocol.Cargo;
import dev.edgewise.node.protocol.Launcher;
import dev.edgewise.node.protocol.LogKeeper;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.Meters;
import dev.edgewise.node.protocol.NodeLoad;
import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.protocol.Notebook;
import dev.edgewise.node.protocol.Notes;
import dev.edgewise.node.protocol.PeerMessage;
import dev.edgewise.node.protocol.QueueLimit;
import dev.edgewise.node.protocol.RunId;
import dev.edgewise.node.protocol.Seat;
import dev.edgewise.node.protocol.Server;
import dev.edgewise.node.protocol.Sideline;
import dev.edgewise.node.worker.RunStore;
import dev.edgewise.node.worker.RunTimes;
import dev.edgewise.node.worker.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node without its shell. It lives on one {@link Loop} and meets the world only through its
 * ports, so a live node and a simulated one run the same code.
 */
public final class Core {
  private static final String MEMBERSHIP = "membership";
  private static final long TICK_MICROS = 50_000;
  private static final long SLOW_TICK_MICROS = NodeLoad.IDLE_REPORT_MICROS;

  /**
   * How a node schedules.
   *
   * @param membership changes whenever the node joins or leaves a fleet
   */
  public record Settings(
      NodeProfile profile,
      String membership,
      QueueLimit limit,
      Patience patience,
      Policy policy,
      Fairness fairness,
      double caution,
      Circle.Size circle,
      Gangs gangs) {}

  /**
   * How it treats gangs.
   *
   * @param coordinator the marshal of all gangs; null outside a fleet
   * @param pauseAfter how long the jobs in a slot may go on once a gang has claimed it
   */
  public record Gangs(
      @Nullable String coordinator,
      Seating seating,
      Duration pauseAfter,
      Supplier<Seat.Rendezvous> rendezvous) {}

  /** The world outside. The board takes this node's entries, and must not block. */
  public record Ports(
      Loop loop,
      JobStore jobs,
      RunStore runs,
      Notebook notebook,
      Sideline sideline,
      Network network,
      Consumer<BoardEntry> board,
      Launcher launcher,
      Cargo cargo,
      LogKeeper logs,
      Meters meters) {}

  private final NodeProfile profile;
  private final String membership;
  private final Notebook notebook;
  private final Loop loop;
  private final Peers peers;
  private final RunTimes runTimes;
  private final Worker worker;
  private final Placer placer;
  private final Home home;
  private final Submissions submissions;
  private final Marshal marshal;
  private final Crier crier;
  private final MessageRouter router;
  private @Nullable Broker broker;
  private long slowTickAt;
  private boolean stopped;

  public Core(Settings settings, Ports ports) {
    profile = settings.profile();
    membership = settings.membership();
    notebook = ports.notebook();
    loop = ports.loop();
    peers =
        new Peers(
            profile,
            loop,
            ports.network(),
            ports.notebook(),
            new PeerListener(),
            settings.caution(),
            settings.circle());
    runTimes = new RunTimes(loop, ports.notebook(), settings.caution());
    worker =
        new Worker(
            new Worker.Parts(
                profile,
                loop,
                ports.runs(),
                this::send,
                ports.launcher(),
                ports.cargo(),
                ports.meters(),
                runTimes,
                settings.gangs().rendezvous()),
            settings.limit(),
            settings.policy(),
            settings.fairness(),
            settings.gangs().pauseAfter(),
            settings.patience().giveUpAfter());
    marshal =
        new Marshal(
            new Marshal.Parts(
                profile,
                loop,
                ports.notebook(),
                this::send,
                this::servers,
                settings.gangs().seating(),
                ports.sideline()),
            settings.patience());
    placer =
        new Placer(
            profile.name(),
            settings.gangs().coordinator(),
            this::servers,
            ports.cargo(),
            settings.caution(),
            settings.policy());
    home =
        new Home(
            new Home.Parts(
                profile.name(),
                loop,
                ports.jobs(),
                this::send,
                placer,
                ports.cargo(),
                ports.logs(),
                ports.meters()),
            settings.limit(),
            settings.patience());
    submissions = new Submissions(profile.name(), home, ports.jobs(), settings.limit());
    crier = new Crier(loop, worker.server(), ports.board(), home::boardChanged);
    router =
        new MessageRouter(
            new MessageRouter.Parts(
                profile.name(),
                loop,
                peers,
                home,
                worker,
                marshal,
                () -> Optional.ofNullable(broker)));
  }

  /** Gives a coordinator its cloud tiers. Call it before {@link #start}. */
  public void attach(Broker cloud) {
    broker = cloud;
    worker.server().advertise(cloud::tenders);
  }

  /** Says what a run that was sent here is doing, to follow "it is". */
  public String describe(RunId run) {
    return marshal
        .describe(run)
        .or(() -> broker == null ? Optional.empty() : broker.describe(run))
        .orElseGet(() -> worker.describe(run));
  }

  /** Takes up what the journal held, and begins to run. */
  public void start(Recovered recovered) {
    runTimes.recover(recovered.notes());
    peers.recover(recovered.notes());
    if (profile.rental() != null) {
      submissions.close("it is a cloud machine, and may be released at any time");
    }
    worker.recover(recovered.runs());
    marshal.recover(recovered.notes());
    home.recover(recovered.unfinishedJobs(), recovered.ages(), recovered.highestKey());
    checkMembership(recovered.notes());
    sessionStarted(profile.name(), profile.store());
    tick();
  }

  // Nodes free all that they hold for a home that is no member, so an offer that is repeated under
  // a
  // new membership could start its attempt a second time.
  private void checkMembership(Notes notes) {
    List<String> before = notes.under(MEMBERSHIP, String.class);
    if (!before.contains(membership)) {
      if (!before.isEmpty()) {
        home.loseRunsElsewhere(
            profile.name() + " has joined or left a fleet since it sent the job");
      }
      notebook.put(MEMBERSHIP, "key", membership, () -> {});
    }
  }

  /** Stops the heartbeats and the board, and saves what it has learned. */
  public void stop() {
    stopped = true;
    runTimes.save();
  }

  /** Takes no new jobs or offers, and hands back the attempts that have not started. */
  public void drain(String reason) {
    submissions.close(reason);
    worker.drain();
    marshal.drain(worker.server()::report);
  }

  /** Has nothing more to do with the nodes that the fleet no longer trusts, in reach or not. */
  public void expel(Predicate<String> revoked) {
    Stream.of(
            peers.all().stream().map(peer -> peer.profile().name()),
            worker.holdings().homes(),
            marshal.homes())
        .flatMap(nodes -> nodes)
        .distinct()
        .filter(revoked)
        .toList()
        .forEach(this::expel);
    if (broker != null) {
      broker.runs().filter(run -> revoked.test(run.home())).toList().forEach(broker::forget);
    }
  }

  private void expel(String node) {
    boolean wasRented =
        peers.named(node).filter(peer -> peer.profile().rental() != null).isPresent();
    peers.forget(node);
    if (wasRented) {
      home.machineGone(node);
    }
    marshal.expel(node);
    worker.expel(node);
  }

  /** Changes the policy of an idle node. */
  public void use(Policy policy) {
    worker.use(policy);
    placer.use(policy);
  }

  public NodeProfile profile() {
    return profile;
  }

  public Peers peers() {
    return peers;
  }

  public Worker worker() {
    return worker;
  }

  public Marshal marshal() {
    return marshal;
  }

  public Placer placer() {
    return placer;
  }

  public Home home() {
    return home;
  }

  public Submissions submissions() {
    return submissions;
  }

  private List<Server> servers() {
    List<Server> all = new ArrayList<>();
    all.add(worker.server());
    peers.quoted().forEach(all::add);
    return all;
  }

  /** Sends a message to any node, this one included. */
  public void send(String node, PeerMessage message) {
    router.send(node, message);
  }

  private void sessionStarted(String node, String store) {
    worker.sessionStarted(node);
    marshal.sessionStarted(node, store);
    if (broker != null) {
      broker.sessionStarted(node);
    }
    home.sessionStarted(node, store);
  }

  private void tick() {
    if (stopped) {
      return;
    }
    loop.after(TICK_MICROS, this::tick);
    peers.tick();
    worker.tick();
    boolean slowTick = loop.nowMicros() >= slowTickAt;
    if (slowTick) {
      slowTickAt = loop.nowMicros() + SLOW_TICK_MICROS;
      home.tick();
      peers.review(
          () ->
              Stream.concat(home.partners(), worker.holdings().homes())
                  .collect(Collectors.toCollection(TreeSet::new)),
          home.hasUnplaced());
      marshal.tick();
      worker.reportGangs();
    }
    crier.tick(slowTick, !peers.all().isEmpty());
  }

  private final class PeerListener implements Peers.Listener {
    @Override
    public void sessionStarted(String peer, String store) {
      Core.this.sessionStarted(peer, store);
    }

    @Override
    public void sessionEnded(String peer) {
      worker.sessionEnded(peer);
      marshal.sessionEnded(peer);
      home.sessionEnded(peer);
    }

    @Override
    public void received(String peer, PeerMessage message) {
      router.receive(peer, message);
    }

    @Override
    public void boardChanged() {
      home.boardChanged();
    }
  }
}
