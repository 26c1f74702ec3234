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
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bids for this node's picos and, on the macro station's owner, leases the permits. All on the
 * node's loop.
 */
public final class PermitLeases {
  private static final Logger LOG = LoggerFactory.getLogger(PermitLeases.class);
  private static final Topic<Term> TOPIC = new Topic<>("uplink-term", Term.class);
  private static final int ROUNDS_BEFORE_WARNING = 20;

  private final UplinkSettings.Uplink config;
  private final String self;
  private final String owner;
  private final Loop loop;
  private final Journal journal;

  private final String bidder = UUID.randomUUID().toString();
  private final long termMicros;
  private final long silentUntil;
  private final Lessee lessee;
  private final Lessor lessor;
  private Consumer<PermitEntry> board = entry -> {};
  private boolean ticking;
  private boolean leasing;
  private boolean handingBack;
  private long answered;
  private long roundsUnanswered;

  private record Term(long micros) {}

  public PermitLeases(
      String self, UplinkSettings.Uplink config, Loop loop, Journal journal, Notes notes) {
    this.config = config;
    this.self = self;
    this.owner = requireNonNullElse(config.owner(), self);
    this.loop = loop;
    this.journal = journal;

    termMicros = Durations.toMicros(config.lease());
    lessee = new Lessee(bidder, termMicros);
    lessor = new Lessor(config.permits(), termMicros);
    // Leases from before a restart may still be out, for the term that was set then.
    long longest =
        notes.under(TOPIC).stream().mapToLong(Term::micros).reduce(termMicros, Math::max);
    silentUntil = loop.nowMicros() + Lessor.lifetime(longest);
  }

  /** Takes any entry of the board, however old. */
  public void learn(PermitEntry entry) {
    if (!entry.owner().equals(owner) || entry.node().equals(self)) {
      return;
    }
    if (entry.node().equals(owner)) {
      take(entry.leases());
    } else if (isOwner() && entry.bid() != null) {
      answer(entry.bid());
    }
  }

  public int held() {
    return lessee.permitsHeld(loop.nowMicros());
  }

  public int leasedOut() {
    return lessor.permitsOut();
  }

  /**
   * A node that shares no macro station needs no board, and has nothing to do until a pico reports.
   */
  void start(Supplier<Consumer<PermitEntry>> sharedBoard) {
    if (config.owner() != null) {
      board = sharedBoard.get();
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
          () -> journal.put(TOPIC, "latest", new Term(termMicros), () -> leasing = true));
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
      board.accept(new PermitEntry(self, owner, bid, List.of()));
    }
  }

  private void answer(Bid bid) {
    long now = loop.nowMicros();
    if (lessor.hear(bid, now)) {
      List<Lease> leases = leasing ? lessor.allot(now) : List.of();
      board.accept(new PermitEntry(self, owner, null, leases));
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
