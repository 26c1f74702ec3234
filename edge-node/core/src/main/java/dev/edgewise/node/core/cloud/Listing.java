package dev.edgewise.node.core.cloud;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.model.node.Containment;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.node.Protocol;
import dev.edgewise.node.model.node.Rental;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A machine type as it is offered, whoever will rent it. */
record Listing(CloudConfig.Tier tier, CloudConfig.Type type, NodeProfile machine) {
  private static final double MICROS_PER_HOUR = 3.6e9;

  /** Returns every type's, by the name of its machine. */
  static Map<String, Listing> all(CloudConfig config, NodeProfile coordinator) {
    Map<String, Listing> listings = new LinkedHashMap<>();
    for (CloudConfig.Tier tier : config.tiers()) {
      for (CloudConfig.Type type : tier.machines()) {
        NodeProfile machine = profileOf(config, tier, type, coordinator);
        listings.put(machine.name(), new Listing(tier, type, machine));
      }
    }
    return listings;
  }

  /** Returns the one that a gang requires, unless its machines are tasks and run no nodes. */
  static Optional<Listing> requiredBy(JobSpec gang, Map<String, Listing> listings) {
    String tier = gang.requires().get(Rental.TIER_LABEL);
    String type = gang.requires().get(Rental.TYPE_LABEL);
    return Optional.ofNullable(
            tier == null || type == null ? null : listings.get(tier + "/" + type))
        .filter(listing -> listing.tier().nomad() == null);
  }

  Backend.Purchase purchaseFor(String tenant) {
    return new Backend.Purchase(tier, type, requireNonNull(machine.rental()).forTenant(tenant));
  }

  /** A node is taken to have the coordinator's handlers and origins, until one has joined. */
  private static NodeProfile profileOf(
      CloudConfig config, CloudConfig.Tier tier, CloudConfig.Type type, NodeProfile coordinator) {
    Map<String, String> labels = new HashMap<>(type.labels());
    labels.put(Rental.TIER_LABEL, tier.name());
    labels.put(Rental.TYPE_LABEL, type.name());
    double surcharge =
        type.price().doubleValue()
            / MICROS_PER_HOUR
            * (double) Durations.toMicros(config.exchangeRate())
            / type.slots();
    return new NodeProfile(
        tier.name() + "/" + type.name(),
        tier.name(),
        "",
        0,
        "",
        0,
        type.slots(),
        List.of(),
        type.speed(),
        Map.copyOf(labels),
        true,
        tier.nomad() == null ? coordinator.handlers() : List.of(),
        type.memory().bytes(),
        0,
        coordinator.origins(),
        new Rental(tier.name(), type.name(), "", surcharge, Map.copyOf(labels)),
        Protocol.CURRENT,
        tier.nomad() == null
            ? new Containment(false, true, coordinator.containment().registries())
            : Containment.NONE);
  }
}
