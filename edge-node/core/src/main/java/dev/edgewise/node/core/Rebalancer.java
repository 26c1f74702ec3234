package dev.edgewise.node.core;

import dev.edgewise.node.core.home.Placer;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.PeerSender;
import dev.edgewise.node.core.worker.WaitingWork;
import dev.edgewise.node.model.peer.PeerMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Looks for nodes where this one's waiting jobs would cost less, and tells their homes. A home
 * quotes the job again, asks for it back, and sends it on only once this node has let go.
 */
final class Rebalancer {
  private static final long LEAST_GAP_MICROS = 5_000;

  /** While every node is busy and nothing has moved, another look can wait this long. */
  private static final long QUIET_GAP_MICROS = 500_000;

  private final Peers peers;
  private final Loop loop;
  private final WaitingWork waiting;
  private final Placer placer;
  private final PeerSender sender;
  private long reviewedAt;
  private boolean foundAny;

  Rebalancer(Peers peers, Loop loop, WaitingWork waiting, Placer placer, PeerSender sender) {
    this.peers = peers;
    this.loop = loop;
    this.waiting = waiting;
    this.placer = placer;
    this.sender = sender;
  }

  /** Call it many times a second, and when another node has room. */
  void review() {
    if (waiting.isEmpty() || !placer.movesJobs()) {
      return;
    }
    boolean promising =
        foundAny
            || peers.quoted().anyMatch(peer -> peer.isUp() && peer.entry().load().hasIdleSlot());
    if (loop.nowMicros() - reviewedAt < (promising ? LEAST_GAP_MICROS : QUIET_GAP_MICROS)) {
      return;
    }
    reviewedAt = loop.nowMicros();
    List<Placer.Move> proposed = new ArrayList<>();
    waiting.review(
        (job, waitCost) -> {
          Optional<Placer.Move> move = placer.move(job, peers.self().name(), waitCost, 0, proposed);
          move.ifPresent(
              to -> {
                proposed.add(to);
                sender.send(job.run().home(), new PeerMessage.Movable(job.run(), waitCost));
              });
          return move.isPresent();
        });
    foundAny = !proposed.isEmpty();
  }
}
