package dev.edgewise.node.core.cloud;

import static dev.edgewise.node.core.port.SettingChecks.check;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.node.core.port.SettingChecks;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A coordinator's cloud tiers. docs/guides/cloud.md describes each setting.
 *
 * @param exchangeRate the response time, at weight 1, that one unit of money is worth
 * @param budget for each tenant and day, unless {@code budgets} names the tenant
 */
public record CloudConfig(
    Duration exchangeRate, BigDecimal budget, Map<String, BigDecimal> budgets, List<Tier> tiers) {

  private static final BigDecimal MAX_MONEY = BigDecimal.valueOf(1_000_000_000);
  private static final Duration LONGEST = Duration.ofDays(1);
  private static final int MAX_TYPES = 256;
  private static final int MAX_NAME_LENGTH = 40;

  public static final CloudConfig NONE =
      new CloudConfig(Duration.ZERO, BigDecimal.ZERO, Map.of(), List.of());

  /** Either {@code up} and {@code down} start and stop nodes, or the jobs go to a Nomad cluster. */
  public record Tier(
      String name,
      Integer cap,
      List<Type> machines,
      Duration delay,
      Duration lease,
      Duration joinWithin,
      List<String> up,
      List<String> down,
      @Nullable Nomad nomad) {
    public Tier {
      Admin.checkName("a tier's name", required("each tier", "name", name));
      String where = "the tier " + name;
      check(
          name.length() <= MAX_NAME_LENGTH,
          where + " has a name of more than " + MAX_NAME_LENGTH + " characters");
      SettingChecks.checkRange(where + ": cap", required(where, "cap", cap), 0, 1_000);
      check(
          !required(where, "machines", machines).isEmpty()
              && distinct(machines.stream().map(Type::name)),
          where + " needs machines, each with a name of its own");
      delay = requireNonNullElse(delay, Duration.ZERO);
      lease = requireNonNullElse(lease, Duration.ofMinutes(10));
      joinWithin = requireNonNullElse(joinWithin, Duration.ofMinutes(5));
      check(
          lease.toSeconds() >= 2 && joinWithin.toSeconds() >= 1,
          where + " needs a lease of at least 2s and a joinWithin of at least 1s");
      check(
          Stream.of(delay, lease, joinWithin).allMatch(time -> time.compareTo(LONGEST) <= 0),
          where + " has a time of more than 1d");
      up = requireNonNullElse(up, List.of());
      down = requireNonNullElse(down, List.of());
      check(
          up.isEmpty() == (nomad != null) && down.isEmpty() == (nomad != null),
          where + " needs either up and down, or nomad");
      for (Type type : machines) {
        check(
            type.startup().compareTo(joinWithin) < 0,
            where + " needs a joinWithin above the startup of " + type.name());
        check(
            nomad == null || type.slots() == 1,
            where + " gives each job a Nomad task of its own, so it takes no slots");
      }
    }
  }

  /** A type of machine. The price is for an hour, and {@code cpu} is in Nomad's MHz. */
  public record Type(
      String name,
      BigDecimal price,
      Duration startup,
      Integer slots,
      Double speed,
      ByteSize memory,
      Integer cpu,
      Map<String, String> labels) {
    public Type {
      Admin.checkName("a machine type's name", required("each machine type", "name", name));
      String where = "the machine type " + name;
      checkMoney(where + ": price", required(where, "price", price));
      required(where, "startup", startup);
      slots = requireNonNullElse(slots, 1);
      speed = requireNonNullElse(speed, 1.0);
      memory = requireNonNullElse(memory, ByteSize.parse("1GiB"));
      cpu = requireNonNullElse(cpu, 100);
      labels = requireNonNullElse(labels, Map.of());
      SettingChecks.checkRange(where + ": slots", slots, 1, 1_024);
      check(speed >= 0.01 && speed <= 100, where + " needs a speed from 0.01 to 100");
    }
  }

  /** The driver's {@code config} is passed on as it is, beside the job's command. */
  public record Nomad(
      String url, String driver, @Nullable String namespace, Map<String, JsonNode> config) {
    public Nomad {
      check(
          required("nomad", "url", url).matches("https?://[\\w.:\\[\\]-]+/?"),
          "nomad.url must be like https://HOST:4646, not " + url);
      Admin.checkName("nomad.namespace", namespace);
      driver = requireNonNullElse(driver, "exec");
      config = requireNonNullElse(config, Map.of());
    }
  }

  public CloudConfig {
    check(
        required("cloud", "exchangeRate", exchangeRate).toDays() <= 365,
        "cloud.exchangeRate can be 365d at most");
    checkMoney("cloud.budget", required("cloud", "budget", budget));
    budgets = requireNonNullElse(budgets, Map.of());
    budgets.forEach(
        (tenant, amount) ->
            checkMoney("cloud.budgets." + tenant, required("cloud.budgets", tenant, amount)));
    check(
        distinct(required("cloud", "tiers", tiers).stream().map(Tier::name)),
        "two tiers have one name");
    check(
        tiers.stream().mapToInt(tier -> tier.machines().size()).sum() <= MAX_TYPES,
        "the tiers may have " + MAX_TYPES + " machine types together");
  }

  public BigDecimal budgetOf(String tenant) {
    return budgets.getOrDefault(tenant, budget);
  }

  private static <T> T required(String where, String key, @Nullable T value) {
    if (value == null) {
      throw new IllegalArgumentException(where + " needs " + key);
    }
    return value;
  }

  private static void checkMoney(String key, BigDecimal amount) {
    check(
        amount.signum() >= 0 && amount.compareTo(MAX_MONEY) <= 0 && amount.scale() <= 12,
        key + " must be from 0 to " + MAX_MONEY + ", with 12 decimals at most");
  }

  private static boolean distinct(Stream<String> names) {
    return names.allMatch(new HashSet<String>()::add);
  }
}
