package dev.edgewise.node.core;

import dev.edgewise.algorithms.ondisc.internal.NodeSummary;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.worker.LocalNodeView;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.node.NodeLoad;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decides when a node publishes its load. */
final class LoadPublisher {
  /** A change is published for this long, since posts to other sites are rate-limited. */
  private static final long REPEAT_MICROS = 120_000;

  private static final long LEAST_GAP_MICROS = 10_000;

  /** Every neighbour pays for an entry, so a stream of brief jobs asks for work only this often. */
  private static final long MEAN_ASK_GAP_MICROS = 100_000;

  private static final int ASKS_IN_A_BURST = 5;

  private final Loop loop;
  private final LocalNodeView view;
  private final Consumer<BoardEntry> board;
  private final Runnable intakeChanged;
  private NodeLoad.Intake publishedIntake = NodeLoad.Intake.OPEN;
  private List<CloudOffer> publishedOffers = List.of();
  private LocalNodeView.@Nullable Shape seenShape;
  private long changedAt;
  private long publishedAt;
  private long goodForMicros;
  private long askAllowedAt;

  LoadPublisher(Loop loop, LocalNodeView view, Consumer<BoardEntry> board, Runnable intakeChanged) {
    this.loop = loop;
    this.view = view;
    this.board = board;
    this.intakeChanged = intakeChanged;
  }

  /**
   * Posts an entry now, to ask for work that waits elsewhere, unless one has only just gone out.
   */
  void askForWork() {
    long now = loop.nowMicros();
    if (now - publishedAt >= LEAST_GAP_MICROS && now >= askAllowedAt) {
      askAllowedAt =
          Math.max(askAllowedAt, now - (ASKS_IN_A_BURST - 1) * MEAN_ASK_GAP_MICROS)
              + MEAN_ASK_GAP_MICROS;
      publish();
    }
  }

  /** Posts an entry if one is due in any case, or if something has changed. */
  void tick(boolean due, boolean hasPeers) {
    boolean newIntake = view.intake() != publishedIntake;
    if (newIntake) {
      publishedIntake = view.intake();
      intakeChanged.run();
    }
    LocalNodeView.Shape shape = view.shape();
    if (!shape.equals(seenShape) || shape.drifting()) {
      seenShape = shape;
      changedAt = loop.nowMicros();
    }
    // Peers extrapolate a summary, so a queue that runs as forecast needs no new entry.
    boolean busy = loop.nowMicros() - changedAt <= REPEAT_MICROS;
    List<CloudOffer> cloudOffers = view.cloudOffers();
    if (due
        || newIntake
        || !cloudOffers.equals(publishedOffers)
        || ((busy || loop.nowMicros() - publishedAt >= goodForMicros) && hasPeers)) {
      publishedOffers = cloudOffers;
      publish();
    }
  }

  private void publish() {
    BoardEntry entry = view.report();
    NodeSummary queue = entry.load().queue();
    publishedAt = loop.nowMicros();
    // A job of unknown size may well run on, so peers hear again before they would count it as
    // ended.
    goodForMicros = queue == null ? Long.MAX_VALUE : queue.untilFirstEnd() / 2;
    board.accept(entry);
  }
}
