package dev.edgewise.node.core.cloud;

import dev.edgewise.api.internal.Spend;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sells machine time in prepaid leases, within each tenant's budget for the day. */
final class Budgets {
  /*
   * A charge is journalled before the record of what it buys, and a refund after that record is
   * erased. A crash in between can therefore overstate what was spent, and never understate it.
   */
  static final Topic<Spend.Charge> TOPIC = new Topic<>("spend", Spend.Charge.class);
  static final Topic<BudgetDay> DAY_TOPIC = new Topic<>("budget-day", BudgetDay.class);
  private static final int DAYS_KEPT = 400;
  private static final BigDecimal MILLIS_PER_HOUR = BigDecimal.valueOf(3_600_000);
  private static final int DECIMALS = 12;

  /**
   * Time that is paid for.
   *
   * @param price for an hour
   * @param until on the {@link BillingClock}
   * @param day the one last charged
   */
  record Lease(String tier, String tenant, BigDecimal price, Instant until, String day) {
    /** Returns what is paid for the time that is still to come. */
    BigDecimal prepaid(Instant now) {
      return until.isAfter(now) ? cost(price, Duration.between(now, until)) : BigDecimal.ZERO;
    }

    /** Returns it with nothing left to refund. */
    Lease endedAt(Instant now) {
      return new Lease(tier, tenant, price, now, day);
    }
  }

  private final CloudConfig config;
  private final Journal journal;
  private final BillingClock clock;
  private final NavigableMap<String, Spend.Charge> oldestFirst = new TreeMap<>();
  private BudgetDay day;

  Budgets(CloudConfig config, Journal journal, Notes notes, BillingClock clock) {
    this.config = config;
    this.journal = journal;
    this.clock = clock;
    notes.under(TOPIC).forEach(charge -> oldestFirst.put(key(charge), charge));
    day = notes.under(DAY_TOPIC).stream().findAny().orElse(BudgetDay.beginning(clock));
  }

  /** Returns the tenants whose remainder is not simply the common budget. */
  Set<String> tenants() {
    return Stream.concat(config.budgets().keySet().stream(), on(today()).map(Spend.Charge::tenant))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  BigDecimal left(String tenant) {
    return on(today())
        .filter(charge -> charge.tenant().equals(tenant))
        .map(Spend.Charge::cost)
        .reduce(config.budgetOf(tenant), BigDecimal::subtract)
        .max(BigDecimal.ZERO);
  }

  static BigDecimal cost(BigDecimal price, Duration time) {
    return price
        .multiply(BigDecimal.valueOf(time.toMillis()))
        .divide(MILLIS_PER_HOUR, DECIMALS, RoundingMode.DOWN);
  }

  /** Buys up to this much time from now on. */
  Lease open(String tier, String tenant, BigDecimal price, Duration wanted) {
    return extend(new Lease(tier, tenant, price, clock.now(), today()), wanted);
  }

  /** Once less than half a period is left, buys one more, and any time that was used unpaid. */
  Lease renew(Lease lease, Duration period) {
    Duration left = Duration.between(clock.now(), lease.until());
    return left.compareTo(period.dividedBy(2)) >= 0
        ? lease
        : extend(lease, left.isNegative() ? period.minus(left) : period);
  }

  /** Buys up to this much more. With no money left, the lease comes back as it was. */
  Lease extend(Lease lease, Duration wanted) {
    BigDecimal left = left(lease.tenant());
    Duration bought =
        cost(lease.price(), wanted).compareTo(left) <= 0
            ? wanted
            : Duration.ofMillis(
                left.multiply(MILLIS_PER_HOUR)
                    .divide(lease.price(), 0, RoundingMode.DOWN)
                    .longValueExact());
    if (bought.isZero()) {
      return lease;
    }
    Lease longer =
        new Lease(lease.tier(), lease.tenant(), lease.price(), lease.until().plus(bought), today());
    journal.put(DAY_TOPIC, DAY_TOPIC.name(), day);
    book(longer, cost(lease.price(), bought));
    return longer;
  }

  /** Gives back what a released machine did not use. */
  void refund(Lease lease) {
    BigDecimal unused = lease.prepaid(clock.now());
    if (unused.signum() > 0) {
      book(lease, unused.negate());
    }
  }

  /** Returns the charges of the last so many days, newest first. */
  List<Spend.Charge> charges(int days) {
    // The two differ after a step of the wall clock, until the budget's day is over.
    return Stream.of(LocalDate.parse(today()), BudgetDay.dateOf(clock.wallTime()))
        .flatMap(last -> between(last.minusDays(days - 1L).toString(), last.toString()))
        .distinct()
        .sorted(Comparator.comparing(Spend.Charge::day).reversed())
        .toList();
  }

  private void book(Lease lease, BigDecimal amount) {
    Spend.Charge added = new Spend.Charge(lease.day(), lease.tier(), lease.tenant(), amount);
    Spend.Charge before = oldestFirst.get(key(added));
    Spend.Charge total =
        new Spend.Charge(
            lease.day(),
            lease.tier(),
            lease.tenant(),
            amount.add(before == null ? BigDecimal.ZERO : before.cost()).max(BigDecimal.ZERO));
    oldestFirst.put(key(total), total);
    clock.save();
    journal.put(TOPIC, key(total), total);
    if (before == null) {
      eraseOldDays();
    }
  }

  /** By their number and not their age, so that a clock that is years ahead erases nothing. */
  private void eraseOldDays() {
    List<Spend.Charge> expired =
        oldestFirst.descendingMap().values().stream()
            .map(Spend.Charge::day)
            .distinct()
            .filter(date -> !date.equals(day.date()))
            .skip(DAYS_KEPT)
            .flatMap(this::on)
            .toList();
    for (Spend.Charge charge : expired) {
      oldestFirst.remove(key(charge));
      journal.erase(TOPIC, key(charge));
    }
  }

  private Stream<Spend.Charge> on(String date) {
    return between(date, date);
  }

  private Stream<Spend.Charge> between(String first, String last) {
    return oldestFirst.tailMap(first).values().stream()
        .takeWhile(charge -> charge.day().compareTo(last) <= 0);
  }

  private String today() {
    // A day without charges has nothing to keep, and follows the wall clock at once.
    if (day.isOver(clock) || on(day.date()).findAny().isEmpty()) {
      day = BudgetDay.beginning(clock);
    }
    return day.date();
  }

  private static String key(Spend.Charge charge) {
    return String.join(" ", charge.day(), charge.tier(), charge.tenant());
  }
}
