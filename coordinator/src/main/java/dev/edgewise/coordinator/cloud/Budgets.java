package dev.edgewise.coordinator.cloud;

import dev.edgewise.api.internal.Spend;
import dev.edgewise.node.config.CloudConfig;
import dev.edgewise.node.protocol.Notebook;
import dev.edgewise.node.protocol.Notes;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sells machine time in prepaid leases, within each tenant's budget for the day. */
final class Budgets {
  /*
   * A charge is journalled before the record of what it buys, and a refund after that record is
   * erased. A crash in between can therefore overstate what was spent, and never understate it.
   */
  private static final String TOPIC = "spend";
  private static final int DAYS_KEPT = 400;
  private static final BigDecimal MILLIS_PER_HOUR = BigDecimal.valueOf(3_600_000);
  private static final int DECIMALS = 12;

  /** Time that is paid for. The price is for an hour, and the day is the one last charged. */
  record Lease(String tier, String tenant, BigDecimal price, Instant until, String day) {}

  private final CloudConfig config;
  private final Notebook notebook;
  private final Supplier<Instant> clock;
  private final NavigableMap<String, Spend.Charge> oldestFirst = new TreeMap<>();

  Budgets(CloudConfig config, Notebook notebook, Notes notes, Supplier<Instant> clock) {
    this.config = config;
    this.notebook = notebook;
    this.clock = clock;
    notes.under(TOPIC, Spend.Charge.class).forEach(charge -> oldestFirst.put(key(charge), charge));
  }

  /** Returns the tenants whose remainder is not simply the common budget. */
  Set<String> tenants() {
    return Stream.concat(
            config.budgets().keySet().stream(), since(today()).map(Spend.Charge::tenant))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  BigDecimal left(String tenant) {
    String today = today();
    return since(today)
        .filter(charge -> charge.day().equals(today) && charge.tenant().equals(tenant))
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
    return extend(
        new Lease(tier, tenant, price, clock.get().truncatedTo(ChronoUnit.MILLIS), today()),
        wanted);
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
    book(longer, cost(lease.price(), bought));
    return longer;
  }

  /** Gives back what a released machine did not use. */
  void refund(Lease lease) {
    Duration unused = Duration.between(clock.get(), lease.until());
    if (!unused.isNegative()) {
      book(lease, cost(lease.price(), unused).negate());
    }
  }

  /** Returns the charges of the last so many days, newest first. */
  List<Spend.Charge> charges(int days) {
    return since(dayBefore(days - 1))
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
    notebook.put(TOPIC, key(total), total, () -> {});
    Map<String, Spend.Charge> expired = oldestFirst.headMap(dayBefore(DAYS_KEPT));
    expired.keySet().forEach(key -> notebook.erase(TOPIC, key, () -> {}));
    expired.clear();
  }

  private Stream<Spend.Charge> since(String day) {
    return oldestFirst.tailMap(day).values().stream();
  }

  private String today() {
    return dayBefore(0);
  }

  private String dayBefore(int days) {
    return LocalDate.ofInstant(clock.get(), ZoneOffset.UTC).minusDays(days).toString();
  }

  private static String key(Spend.Charge charge) {
    return String.join(" ", charge.day(), charge.tier(), charge.tenant());
  }
}
