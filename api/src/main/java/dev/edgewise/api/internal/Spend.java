package dev.edgewise.api.internal;

import dev.edgewise.api.ByteSize;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What cloud tiers have cost, and their state. Money is in the unit of the configured prices.
 *
 * @param charges newest day first; leases count in full until their machines are released
 */
public record Spend(
    List<Charge> charges, List<Budget> budgets, List<Machine> machines, List<Tier> tiers) {
  /** A day is in UTC, as 2026-01-31. */
  public record Charge(String day, String tier, String tenant, BigDecimal cost) {}

  public record Budget(String tenant, BigDecimal daily, BigDecimal leftToday) {}

  public record Machine(
      String name, String tier, String type, String tenant, String state, Instant paidUntil) {}

  /** The trouble is why it takes no jobs for now. */
  public record Tier(
      String name, int machines, int cap, List<Type> types, @Nullable String trouble) {}

  /** The price is for an hour. */
  public record Type(String name, BigDecimal price, int slots, double speed, ByteSize memory) {}

  public BigDecimal total() {
    return charges.stream().map(Charge::cost).reduce(BigDecimal.ZERO, BigDecimal::add);
  }
}
