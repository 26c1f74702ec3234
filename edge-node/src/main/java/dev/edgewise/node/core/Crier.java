package dev.edgewise.node.core;

import dev.edgewise.node.protocol.BoardEntry;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.NodeLoad;
import dev.edgewise.node.protocol.Tender;
import dev.edgewise.node.worker.OwnServer;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decides when a node's load is news for the board. */
final class Crier {
  /** A change is told this long, since posts to other sites are spaced out. */
  private static final long NEWS_MICROS = 120_000;

  private final Loop loop;
  private final OwnServer server;
  private final Consumer<BoardEntry> board;
  private final Runnable intakeChanged;
  private NodeLoad.Intake toldIntake = NodeLoad.Intake.OPEN;
  private List<Tender> toldTenders = List.of();
  private OwnServer.@Nullable Shape seenShape;
  private long changedAt;

  Crier(Loop loop, OwnServer server, Consumer<BoardEntry> board, Runnable intakeChanged) {
    this.loop = loop;
    this.server = server;
    this.board = board;
    this.intakeChanged = intakeChanged;
  }

  /** Posts an entry if one is due in any case, or if something has changed. */
  void tick(boolean due, boolean hasPeers) {
    boolean newIntake = server.intake() != toldIntake;
    if (newIntake) {
      toldIntake = server.intake();
      intakeChanged.run();
    }
    OwnServer.Shape shape = server.shape();
    if (!shape.equals(seenShape) || shape.drifting()) {
      seenShape = shape;
      changedAt = loop.nowMicros();
    }
    // Peers carry a summary forward themselves, so a queue that runs as forecast is no news.
    boolean busy = loop.nowMicros() - changedAt <= NEWS_MICROS;
    List<Tender> tenders = server.tenders();
    if (due || newIntake || !tenders.equals(toldTenders) || (busy && hasPeers)) {
      toldTenders = tenders;
      board.accept(server.report());
    }
  }
}
