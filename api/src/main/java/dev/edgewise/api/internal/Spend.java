package dev.edgewise.api.internal;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.ByteSize;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What cloud tiers have cost, and their state. Money is in the unit of the configured prices.
 *
 * @param charges newest day first; leases count in full until their machines are released
 * @param commonBudget the daily one of each tenant that has none of its own; null from an older
 *     coordinator
 */
public record Spend(
    List<Charge> charges,
    List<Budget> budgets,
    List<Machine> machines,
    List<Tier> tiers,
    @Nullable BigDecimal commonBudget) {
  /** A day is in UTC, as 2026-01-31. */
  public record Charge(String day, String tier, String tenant, BigDecimal cost) {}

  public record Budget(String tenant, BigDecimal daily, BigDecimal leftToday) {}

  /** What is prepaid is in the charges, and comes back if the machine is released now. */
  public record Machine(
      String name,
      String tier,
      String type,
      String tenant,
      String state,
      Instant paidUntil,
      BigDecimal prepaid) {
    public Machine {
      prepaid = requireNonNullElse(prepaid, BigDecimal.ZERO); // An older coordinator does not say.
    }
  }

  /** The trouble is why it takes no jobs for now. */
  public record Tier(
      String name, int machines, int cap, List<Type> types, @Nullable String trouble) {}

  /** The price is for an hour. */
  public record Type(String name, BigDecimal price, int slots, double speed, ByteSize memory) {}

  public BigDecimal total() {
    return charges.stream().map(Charge::cost).reduce(BigDecimal.ZERO, BigDecimal::add);
  }
}
