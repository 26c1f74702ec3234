package dev.edgewise.node.core.cloud;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.RunId;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;

/**
 * Rents all the machines that a waiting gang lacks, or none. It keeps no state: homes offer their
 * waiting gangs again after a restart or a takeover, and the machines are in the journal.
 */
record GangRentals(
    Backend.Parts parts,
    CloudMachines machines,
    Map<String, Listing> listings,
    ToIntFunction<CloudConfig.Tier> roomUnderCap) {

  /** Returns why each gang that lacks machines waits. */
  Map<RunId, String> rentFor(List<Assignment> gangs) {
    Map<RunId, String> reasons = new HashMap<>();
    // One gang at a time in each tier, or two could each hold half of its cap for good.
    Set<String> takenTiers = new HashSet<>();
    for (Assignment gang : gangs) {
      Listing.requiredBy(gang.spec(), listings)
          .ifPresent(
              listing -> {
                String tier = listing.tier().name();
                if (takenTiers.contains(tier)) {
                  reasons.put(gang.run(), "behind an older gang in the tier " + tier);
                } else if (takesTurn(gang, listing, reasons)) {
                  takenTiers.add(tier);
                }
              });
    }
    return reasons;
  }

  /** Returns false for a gang that the tier could not serve even if it were empty. */
  private boolean takesTurn(Assignment gang, Listing listing, Map<RunId, String> reasons) {
    JobSpec spec = gang.spec();
    CloudConfig.Tier tier = listing.tier();
    int workersEach = listing.machine().roomFor(spec);
    if ((long) workersEach * tier.cap() < spec.worldSize()) {
      reasons.put(gang.run(), "in vain, as it does not fit within the cap of " + tier.name());
      return false;
    }
    Backend.Purchase purchase = listing.purchaseFor(gang.tenant());
    int needed = (spec.worldSize() + workersEach - 1) / workersEach;
    List<CloudMachine> own = machines.suiting(purchase, spec, workersEach, needed);
    int missing = needed - own.size();
    // The first machines must not prepay the money that the last ones need.
    BigDecimal leases =
        Budgets.cost(listing.type().price(), listing.type().startup().plus(tier.lease()))
            .multiply(BigDecimal.valueOf(missing));
    if (leases.compareTo(parts.budgets().left(gang.tenant())) > 0) {
      reasons.put(
          gang.run(),
          "for money, as the first leases of its machines cost more than is left of today's budget for "
              + gang.tenant());
      return false;
    }
    CircuitBreaker breaker = parts.breakers().apply(tier.name());
    if (missing > 0 && breaker.trouble().isPresent()) {
      reasons.put(
          gang.run(),
          "for the tier %s, which is paused since %s"
              .formatted(tier.name(), breaker.trouble().get()));
    } else if (missing > 0 && missing > roomUnderCap.applyAsInt(tier)) {
      reasons.put(gang.run(), "for room under the cap of the tier " + tier.name());
    } else {
      int starting =
          (int) own.stream().filter(each -> each.phase == CloudMachine.Phase.STARTING).count();
      own.forEach(machine -> machines.keepFor(spec, machine));
      for (int i = Math.min(missing, breaker.allowance(starting)); i > 0; i--) {
        machines.keepFor(spec, machines.start(purchase));
      }
      if (missing + starting > 0) {
        reasons.put(
            gang.run(),
            "for %d of its %d cloud machines to start".formatted(missing + starting, needed));
      }
    }
    return true;
  }
}
