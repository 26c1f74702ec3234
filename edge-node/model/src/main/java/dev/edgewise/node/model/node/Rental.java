package dev.edgewise.node.model.node;

import java.util.Map;

/**
 * The terms on which a cloud machine works.
 *
 * @param tenant pays for it, and alone may use it
 * @param surcharge what the money for one unit of a slot's time is worth in weighted response time
 */
public record Rental(
    String tier, String type, String tenant, double surcharge, Map<String, String> labels) {
  public static final String TIER_LABEL = "tier";
  public static final String TYPE_LABEL = "machine";

  public long surchargeFor(long slotMicros) {
    return Math.round(surcharge * (double) slotMicros);
  }

  public Rental forTenant(String payer) {
    return new Rental(tier, type, payer, surcharge, labels);
  }
}
