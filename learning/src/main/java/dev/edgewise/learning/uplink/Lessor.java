package dev.edgewise.learning.uplink;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Owns the permits, and leases them to the picos with the largest advantages. However bids and
 * leases are lost, late or repeated, no more picos hold a permit than there are permits. A
 * successor must stay silent for {@link #lifetime} first.
 */
public final class Lessor {
  /*
   * A lessee counts a term from when it sent its bid, and the lessor counts a little more from when
   * it heard that bid, so their clocks need agree only in pace. A permit goes to another pico when
   * that time is up, or sooner if the lessee has acknowledged a lease without it and the pico's last
   * joint slot is over.
   */

  private static final int MAX_BIDDERS = 1_024;
  private static final int MARGIN_DIVISOR = 20;

  /** Keeps a dead lessee's last bid long enough to recognise late copies of it. */
  private static final int TERMS_REMEMBERED = 100;

  private final int permits;
  private final long term;
  private final Map<String, Heard> bids = new LinkedHashMap<>();
  private final Map<Holder, Loan> loans = new LinkedHashMap<>();

  private record Heard(Bid bid, long at) {}

  private record Holder(String bidder, String pico) {}

  private record Loan(long sequence, long endsAt) {}

  private record Candidate(Holder holder, double advantage, Heard heard) {}

  public Lessor(int permits, long term) {
    this.permits = permits;
    this.term = term;
  }

  /** The term, and a margin for clock drift and for a slot that was granted at its very end. */
  public static long lifetime(long term) {
    return term + term / MARGIN_DIVISOR;
  }

  /** Returns whether the bid was news. */
  public boolean hear(Bid bid, long now) {
    Heard before = bids.get(bid.bidder());
    if (before != null && bid.sequence() <= before.bid().sequence()) {
      return false;
    }
    bids.remove(bid.bidder());
    if (bids.size() == MAX_BIDDERS) {
      bids.remove(bids.keySet().iterator().next());
    }
    bids.put(bid.bidder(), new Heard(bid, now));
    loans.entrySet().removeIf(loan -> isHandedBack(loan.getKey(), loan.getValue(), bid));
    return true;
  }

  /** Renews and reassigns. Returns the answer to each lessee's latest bid. */
  public List<Lease> allot(long now) {
    loans.values().removeIf(loan -> now >= loan.endsAt());
    bids.values().removeIf(heard -> now - heard.at() > TERMS_REMEMBERED * term);
    List<Heard> fresh = bids.values().stream().filter(heard -> now - heard.at() < term).toList();
    List<Candidate> winners =
        fresh.stream()
            .flatMap(Lessor::candidates)
            .sorted(
                Comparator.comparingDouble((Candidate each) -> -each.advantage())
                    .thenComparing(each -> !loans.containsKey(each.holder())))
            .limit(permits)
            .toList();
    for (Candidate winner : winners) {
      if (loans.size() < permits || loans.containsKey(winner.holder())) {
        Heard heard = winner.heard();
        loans.merge(
            winner.holder(),
            new Loan(heard.bid().sequence(), heard.at() + lifetime(term)),
            (old, renewed) ->
                new Loan(Math.max(old.sequence(), renewed.sequence()), renewed.endsAt()));
      }
    }
    return fresh.stream().map(heard -> answer(heard.bid())).toList();
  }

  /** Returns how many permits were out at the last {@link #allot}. */
  public int permitsOut() {
    return loans.size();
  }

  private Lease answer(Bid bid) {
    List<String> picos = new ArrayList<>();
    for (Bid.Claim claim : bid.claims()) {
      Loan loan = loans.get(new Holder(bid.bidder(), claim.pico()));
      if (loan != null && loan.sequence() == bid.sequence()) {
        picos.add(claim.pico());
      }
    }
    return new Lease(bid.bidder(), bid.sequence(), bid.sentAt(), term, List.copyOf(picos));
  }

  private static Stream<Candidate> candidates(Heard heard) {
    return heard.bid().claims().stream()
        .map(
            claim ->
                new Candidate(
                    new Holder(heard.bid().bidder(), claim.pico()), claim.advantage(), heard));
  }

  private static boolean isHandedBack(Holder holder, Loan loan, Bid bid) {
    return holder.bidder().equals(bid.bidder())
        && bid.acknowledged() > loan.sequence()
        && bid.claims().stream()
            .noneMatch(claim -> claim.inUse() && claim.pico().equals(holder.pico()));
  }
}
