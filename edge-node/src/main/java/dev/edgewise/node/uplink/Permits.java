package dev.edgewise.node.uplink;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.learning.uplink.Bid;
import dev.edgewise.learning.uplink.Controller;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.learning.uplink.Lease;
import dev.edgewise.learning.uplink.Lessee;
import dev.edgewise.learning.uplink.Lessor;
import dev.edgewise.learning.uplink.Report;
import dev.edgewise.node.config.NodeConfig;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.Notebook;
import dev.edgewise.node.protocol.Notes;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bids for this node's picos and, on the macro station's owner, leases the permits. All on the
 * node's loop.
 */
public final class Permits {
  private static final Logger LOG = LoggerFactory.getLogger(Permits.class);
  private static final String TOPIC = "uplink-term";
  private static final int ROUNDS_BEFORE_WARNING = 20;

  private final NodeConfig.Uplink config;
  private final String self;
  private final String owner;
  private final Loop loop;
  private final Notebook notebook;
  private final Consumer<Posting> board;
  private final String bidder = UUID.randomUUID().toString();
  private final long termMicros;
  private final long silentUntil;
  private final Lessee lessee;
  private final Lessor lessor;
  private boolean ticking;
  private boolean leasing;
  private boolean handingBack;
  private long answered;
  private long roundsUnanswered;

  private record Term(long micros) {}

  public Permits(
      NodeConfig node, Loop loop, Notebook notebook, Notes notes, Consumer<Posting> board) {
    this.config = node.uplink();
    this.self = node.name();
    this.owner = requireNonNullElse(config.owner(), self);
    this.loop = loop;
    this.notebook = notebook;
    this.board = config.owner() == null ? posting -> {} : board;
    termMicros = Durations.toMicros(config.lease());
    lessee = new Lessee(bidder, termMicros);
    lessor = new Lessor(config.permits(), termMicros);
    // Leases from before a restart may still be out, for the term that was set then.
    long longest =
        notes.under(TOPIC, Term.class).stream()
            .mapToLong(Term::micros)
            .reduce(termMicros, Math::max);
    silentUntil = loop.nowMicros() + Lessor.lifetime(longest);
  }

  /** Takes any entry of the board, however old. */
  public void learn(Posting posting) {
    if (config.owner() == null || !posting.owner().equals(owner) || posting.node().equals(self)) {
      return;
    }
    if (posting.node().equals(owner)) {
      take(posting.leases());
    } else if (isOwner() && posting.bid() != null) {
      answer(posting.bid());
    }
  }

  public int held() {
    return lessee.permitsHeld(loop.nowMicros());
  }

  public int leasedOut() {
    return lessor.permitsOut();
  }

  /** A node that shares no macro station has nothing to do until a pico reports. */
  void start() {
    if (config.owner() != null) {
      startRounds();
    }
  }

  Grant decide(String pico, Controller controller, Report report) {
    Grant grant = lessee.decide(pico, controller, report, loop.nowMicros());
    startRounds();
    handBackSoon();
    return grant;
  }

  private void startRounds() {
    if (ticking) {
      return;
    }
    ticking = true;
    loop.later(this::round);
    if (isOwner()) {
      loop.after(
          Math.max(0, silentUntil - loop.nowMicros()),
          () -> notebook.put(TOPIC, "latest", new Term(termMicros), () -> leasing = true));
    }
  }

  private void round() {
    loop.after(lessee.round(), this::round);
    if (!isOwner() && ++roundsUnanswered == ROUNDS_BEFORE_WARNING) {
      LOG.warn(
          "No permits from '{}' (uplink.owner), which must be in this site and name itself as owner; picos decode locally meanwhile",
          owner);
    }
    post(lessee.bid(loop.nowMicros()));
  }

  private void post(Bid bid) {
    if (isOwner()) {
      answer(bid);
    } else {
      board.accept(new Posting(self, owner, bid, List.of()));
    }
  }

  private void answer(Bid bid) {
    long now = loop.nowMicros();
    if (lessor.hear(bid, now)) {
      List<Lease> leases = leasing ? lessor.allot(now) : List.of();
      board.accept(new Posting(self, owner, null, leases));
      take(leases);
    }
  }

  private void take(List<Lease> leases) {
    for (Lease lease : leases) {
      lessee.take(lease);
      if (lease.bidder().equals(bidder) && lease.sequence() > answered) {
        answered = lease.sequence();
        roundsUnanswered = 0;
      }
    }
    handBackSoon();
  }

  private void handBackSoon() {
    if (!handingBack && lessee.canHandBack()) {
      handingBack = true;
      loop.later(
          () -> {
            handingBack = false;
            post(lessee.restate(loop.nowMicros()));
          });
    }
  }

  private boolean isOwner() {
    return owner.equals(self);
  }
}
