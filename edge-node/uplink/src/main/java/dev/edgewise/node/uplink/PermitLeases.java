package dev.edgewise.node.uplink;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.learning.uplink.Bid;
import dev.edgewise.learning.uplink.Lease;
import dev.edgewise.learning.uplink.Lessee;
import dev.edgewise.learning.uplink.Lessor;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.server.feature.Feature;
import io.vertx.core.Context;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bids for this node's permits and, on the macro station's owner, leases them. It runs on the
 * node's loop, but for {@link #afterSlot}.
 */
final class PermitLeases {
  private static final Logger LOG = LoggerFactory.getLogger(PermitLeases.class);
  private static final Topic<Term> TOPIC = new Topic<>("uplink-term", Term.class);
  private static final int ROUNDS_BEFORE_WARNING = 20;

  private final String self;
  private final String owner;
  private final Loop loop;
  private final Context context;
  private final Journal journal;
  private final SlotLoop slots;
  private final PoolSocket pool;

  private final String bidder = UUID.randomUUID().toString();
  private final long termMicros;
  private final long silentUntil;
  private final Lessee lessee;
  private final Lessor lessor;
  private Consumer<PermitEntry> board = entry -> {};
  private boolean ticking;
  private boolean leasing;
  private boolean claiming;
  private boolean biddingSoon;
  private long answered;
  private long roundsUnanswered;

  private record Term(long micros) {}

  PermitLeases(UplinkSettings.Uplink config, Feature.Parts parts, SlotLoop slots, PoolSocket pool) {
    this.self = parts.peers().self().name();
    this.owner = config.ownerFor(self);
    this.loop = parts.loop();
    this.context = parts.context();
    this.journal = parts.journal();
    this.slots = slots;
    this.pool = pool;

    termMicros = Durations.toMicros(config.lease());
    lessee = new Lessee(bidder, termMicros);
    lessor = new Lessor(config.permits(), termMicros);
    // Leases from before a restart may still be out, for the term that was set then.
    long longest =
        parts.notes().under(TOPIC).stream().mapToLong(Term::micros).reduce(termMicros, Math::max);
    silentUntil = loop.nowMicros() + Lessor.lifetime(longest);
  }

  Lessee lessee() {
    return lessee;
  }

  /** Takes any entry of the board, however old. */
  void learn(PermitEntry entry) {
    if (!entry.owner().equals(owner) || entry.node().equals(self)) {
      return;
    }
    synchronized (slots) {
      if (entry.node().equals(owner)) {
        Optional.ofNullable(entry.pool()).ifPresent(pool::follow);
        take(entry.leases());
      } else if (isOwner() && entry.bid() != null) {
        answer(entry.bid());
      }
    }
  }

  int held() {
    synchronized (slots) {
      return lessee.permitsHeld(loop.nowMicros());
    }
  }

  int leasedOut() {
    synchronized (slots) {
      return lessor.permitsOut();
    }
  }

  /** For a node that shares its macro station. */
  void shareThrough(Consumer<PermitEntry> sharedBoard) {
    board = sharedBoard;
    start();
  }

  /** A node that shares no macro station has nothing to do until a pico attaches. */
  void start() {
    if (ticking) {
      return;
    }
    ticking = true;
    loop.later(slots.guarded(this::round));
    if (isOwner()) {
      loop.after(
          Math.max(0, silentUntil - loop.nowMicros()),
          () ->
              journal.put(
                  TOPIC, "latest", new Term(termMicros), slots.guarded(this::beginLeasing)));
    }
  }

  /**
   * Call it on any thread, with the slot loop's monitor. The first claims need not wait for a
   * round.
   */
  void afterSlot() {
    if (!claiming) {
      claiming = true;
      bidSoon(lessee::bid);
    }
    handBackSoon();
  }

  private void beginLeasing() {
    leasing = true;
    post(lessee.restate(loop.nowMicros()));
  }

  private void round() {
    loop.after(lessee.round(), slots.guarded(this::round));
    if (!isOwner() && ++roundsUnanswered == ROUNDS_BEFORE_WARNING) {
      LOG.warn(
          "No permits from '{}' (uplink.owner), which must be in this site and name itself as owner; picos decode locally meanwhile",
          owner);
    }
    Bid bid = lessee.bid(loop.nowMicros());
    claiming = !bid.claims().isEmpty();
    post(bid);
  }

  private void post(Bid bid) {
    if (isOwner()) {
      answer(bid);
    } else {
      board.accept(new PermitEntry(self, owner, bid, List.of(), null));
    }
  }

  private void answer(Bid bid) {
    long now = loop.nowMicros();
    if (lessor.hear(bid, now)) {
      List<Lease> leases = leasing ? lessor.allot(now) : List.of();
      board.accept(new PermitEntry(self, owner, null, leases, pool.address()));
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
    if (lessee.canHandBack()) {
      bidSoon(lessee::restate);
    }
  }

  private void bidSoon(LongFunction<Bid> bid) {
    if (!biddingSoon) {
      biddingSoon = true;
      context.runOnContext(
          due -> {
            synchronized (slots) {
              biddingSoon = false;
              post(bid.apply(loop.nowMicros()));
            }
          });
    }
  }

  private boolean isOwner() {
    return owner.equals(self);
  }
}
