package dev.edgewise.node.core.cloud;

import dev.edgewise.api.internal.Spend;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.PeerSender;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.node.Rental;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.RunId;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** One way to run jobs in a tier. Everything is called on the node's loop. */
interface Backend {
  /** What both back ends work with. */
  record Parts(
      Loop loop,
      Journal journal,
      PeerSender sender,
      Supplier<BoardEntry> ownEntry,
      CloudConfig config,
      BillingClock clock,
      Budgets budgets,
      Function<String, CircuitBreaker> breakers,
      RandomGenerator random) {

    void report(PeerMessage.ToHome message) {
      sender.send(message.run().home(), message);
    }

    /** Sends a run back to its home, to be quoted again. */
    void handBack(RunId run) {
      report(new PeerMessage.Declined(run, ownEntry.get()));
    }

    /** The config may have been corrected since, or have lost a tier that still has machines. */
    CloudConfig.Tier latest(CloudConfig.Tier saved) {
      return config.tiers().stream()
          .filter(
              tier ->
                  tier.name().equals(saved.name())
                      && (tier.nomad() == null) == (saved.nomad() == null))
          .findFirst()
          .orElse(saved);
    }
  }

  /** A machine type of a tier, on one tenant's terms. */
  record Purchase(CloudConfig.Tier tier, CloudConfig.Type type, Rental rental) {
    Budgets.Lease openLease(Budgets budgets) {
      return budgets.open(
          tier.name(), rental.tenant(), type.price(), type.startup().plus(tier.lease()));
    }

    /**
     * Returns the time at which to take up a lease that was journalled on the wall clock. That is
     * the wall time if the lease can be running then, and otherwise its end or its renewal.
     */
    Instant resume(Budgets.Lease lease, Instant wall) {
      Instant renewal = lease.until().minus(tier.lease().dividedBy(2));
      Instant bought = renewal.minus(tier.lease()).minus(type.startup());
      if (wall.isBefore(bought)) {
        return renewal;
      }
      return wall.isAfter(lease.until()) ? lease.until() : wall;
    }
  }

  /** Takes a job whose cloud offer chose this slot for it. */
  void take(PeerMessage.Offer offer, Purchase purchase, CloudOffer.Choice choice);

  void forget(RunId run);

  Set<RunId> runs();

  Optional<String> describe(RunId run);

  void sessionStarted(String home);

  /** Returns all that is rented, as far as it counts against a cap. */
  List<Spend.Machine> machines();
}
