package dev.edgewise.node.core.cloud;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;

/**
 * The day that spending counts against. It lasts until the midnight that was ahead when it began,
 * so that a step of the wall clock neither renews a budget nor brings back an earlier day's.
 *
 * @param date in UTC, as 2026-01-31
 * @param endsAt on the {@link BillingClock}
 * @param boot the machine's boot in which it began
 */
record BudgetDay(String date, Instant endsAt, String boot) {
  static BudgetDay beginning(BillingClock clock) {
    Instant wall = clock.wallTime();
    LocalDate date = dateOf(wall);
    Instant midnight = date.plusDays(1).atStartOfDay(ZoneOffset.UTC).toInstant();
    return new BudgetDay(
        date.toString(), clock.now().plus(Duration.between(wall, midnight)), clock.boot());
  }

  static LocalDate dateOf(Instant wall) {
    return LocalDate.ofInstant(wall, ZoneOffset.UTC);
  }

  boolean isOver(BillingClock clock) {
    // Only the wall clock can tell that a night has passed while the machine was off.
    return !clock.now().isBefore(endsAt)
        || (!boot.equals(clock.boot()) && dateOf(clock.wallTime()).isAfter(LocalDate.parse(date)));
  }
}
