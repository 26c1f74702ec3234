package dev.edgewise.node.core;

import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.node.home.Home;
import dev.edgewise.node.home.JobStore;
import dev.edgewise.node.home.Patience;
import dev.edgewise.node.home.Placer;
import dev.edgewise.node.home.Submissions;
import dev.edgewise.node.peers.Network;
import dev.edgewise.node.peers.Peers;
import dev.edgewise.node.protocol.BoardEntry;
import dev.edgewise.node.protocol.Cargo;
import dev.edgewise.node.protocol.Launcher;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.Meters;
import dev.edgewise.node.protocol.NodeLoad;
import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.protocol.PeerMessage;
import dev.edgewise.node.protocol.QueueLimit;
import dev.edgewise.node.protocol.Server;
import dev.edgewise.node.worker.RunStore;
import dev.edgewise.node.worker.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * A node without its shell. It lives on one {@link Loop} and meets the world only through its
 * ports, so a live node and a simulated one run the same code.
 */
public final class Core {
  private static final long TICK_MICROS = 50_000;
  private static final long SLOW_TICK_MICROS = 1_000_000;

  /** How a node schedules. */
  public record Settings(
      NodeProfile profile, QueueLimit limit, Patience patience, Policy policy, Fairness fairness) {}

  /** The world outside. The board takes this node's entries, and must not block. */
  public record Ports(
      Loop loop,
      JobStore jobs,
      RunStore runs,
      Network network,
      Consumer<BoardEntry> board,
      Launcher launcher,
      Cargo cargo,
      Meters meters) {}

  private final NodeProfile profile;
  private final Loop loop;
  private final Consumer<BoardEntry> board;
  private final Peers peers;
  private final Worker worker;
  private final Placer placer;
  private final Home home;
  private final Submissions submissions;
  private NodeLoad.Intake reportedIntake = NodeLoad.Intake.OPEN;
  private boolean reportedIdle;
  private long reportedOffers;
  private long slowTickAt;
  private boolean stopped;

  public Core(Settings settings, Ports ports) {
    profile = settings.profile();
    loop = ports.loop();
    board = ports.board();
    peers = new Peers(profile, loop, ports.network(), new PeerListener());
    worker =
        new Worker(
            new Worker.Parts(
                profile,
                loop,
                ports.runs(),
                this::send,
                ports.launcher(),
                ports.cargo(),
                ports.meters()),
            settings.limit(),
            settings.policy(),
            settings.fairness());
    placer = new Placer(profile.name(), this::servers, ports.cargo(), settings.policy());
    home =
        new Home(
            new Home.Parts(
                profile.name(),
                loop,
                ports.jobs(),
                this::send,
                placer,
                ports.cargo(),
                ports.meters()),
            settings.limit(),
            settings.patience());
    submissions = new Submissions(profile.name(), home, ports.jobs(), settings.limit());
  }

  /** Takes up what the journal held, and begins to run. */
  public void start(Recovered recovered) {
    worker.recover(recovered.runs());
    home.recover(recovered.unfinishedJobs(), recovered.highestKey());
    sessionStarted(profile.name(), profile.store());
    tick();
  }

  /** Stops the heartbeats and the board. */
  public void stop() {
    stopped = true;
  }

  /** Takes no new jobs or offers, and hands back the attempts that have not started. */
  public void drain(String reason) {
    submissions.close(reason);
    worker.drain();
  }

  /** Has nothing more to do with a node that the fleet no longer trusts. */
  public void expel(String node) {
    peers.forget(node);
    worker.stopAll(run -> run.home().equals(node), "its home was revoked");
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

  public Home home() {
    return home;
  }

  public Submissions submissions() {
    return submissions;
  }

  private List<Server> servers() {
    List<Server> all = new ArrayList<>();
    all.add(worker);
    all.addAll(peers.all());
    return all;
  }

  private void send(String node, PeerMessage message) {
    if (!node.equals(profile.name())) {
      peers.send(node, message);
    } else if (message instanceof PeerMessage.ToWorker toWorker) {
      worker.receive(toWorker);
    } else {
      // Deferred, so that the home is never entered in the middle of one of its own steps.
      loop.later(() -> home.receive(node, (PeerMessage.ToHome) message));
    }
  }

  private void sessionStarted(String node, String store) {
    worker.sessionStarted(node);
    home.sessionStarted(node, store);
  }

  private void tick() {
    if (stopped) {
      return;
    }
    loop.after(TICK_MICROS, this::tick);
    peers.tick();
    boolean slowTick = loop.nowMicros() >= slowTickAt;
    if (slowTick) {
      slowTickAt = loop.nowMicros() + SLOW_TICK_MICROS;
      home.tick();
    }
    boolean intakeChanged = worker.intake() != reportedIntake;
    if (intakeChanged) {
      reportedIntake = worker.intake();
      home.boardChanged();
    }
    boolean busy = !reportedIdle || !worker.isIdle() || worker.offersSeen() != reportedOffers;
    if (slowTick || intakeChanged || (busy && !peers.all().isEmpty())) {
      reportedIdle = worker.isIdle();
      reportedOffers = worker.offersSeen();
      board.accept(worker.report());
    }
  }

  private final class PeerListener implements Peers.Listener {
    @Override
    public void sessionStarted(String peer, String store) {
      Core.this.sessionStarted(peer, store);
    }

    @Override
    public void sessionEnded(String peer) {
      home.sessionEnded(peer);
    }

    @Override
    public void received(String peer, PeerMessage message) {
      if (message instanceof PeerMessage.ToWorker toWorker) {
        worker.receive(toWorker);
        return;
      }
      if (message instanceof PeerMessage.Declined declined) {
        peers.learn(declined.worker());
      }
      home.receive(peer, (PeerMessage.ToHome) message);
    }

    @Override
    public void boardChanged() {
      home.boardChanged();
    }
  }
}
