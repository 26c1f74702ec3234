package dev.edgewise.coordinator.cloud;

import dev.edgewise.api.internal.Spend;
import dev.edgewise.node.config.CloudConfig;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.PeerMessage;
import dev.edgewise.node.protocol.Rental;
import dev.edgewise.node.protocol.RunId;
import dev.edgewise.node.protocol.Tender;
import dev.edgewise.node.service.Services;
import io.vertx.core.WorkerExecutor;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** One way to run jobs in a tier. Everything is called on the node's loop. */
interface Backend {
  /** What both back ends work with. Workers are for calls that block. */
  record Parts(
      Services services,
      CloudConfig config,
      BillingClock clock,
      Budgets budgets,
      Function<String, Breaker> breakers,
      WorkerExecutor workers) {
    Loop loop() {
      return services.loop();
    }

    void tell(PeerMessage.ToHome message) {
      services.core().send(message.run().home(), message);
    }

    /** Sends a run back to its home, to be quoted again. */
    void handBack(RunId run) {
      tell(new PeerMessage.Declined(run, services.core().worker().server().report()));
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

  /** Takes a job whose tender chose this slot for it. */
  void take(PeerMessage.Offer offer, Purchase purchase, Tender.Choice choice);

  void forget(RunId run);

  Set<RunId> runs();

  Optional<String> describe(RunId run);

  void sessionStarted(String home);

  /** Returns all that is rented, as far as it counts against a cap. */
  List<Spend.Machine> machines();

  /** Call it a few times a second. */
  void tick();
}
