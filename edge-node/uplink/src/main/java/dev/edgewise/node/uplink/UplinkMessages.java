package dev.edgewise.node.uplink;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.learning.uplink.Pico;
import dev.edgewise.learning.uplink.Report;
import dev.edgewise.learning.uplink.UplinkPolicy;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a base station and its controller say on the event bus. Absent fields are null until
 * checked.
 */
public final class UplinkMessages {
  private UplinkMessages() {}

  /** Introduces a pico, before its first report and whenever its slot numbers start again. */
  public record Attach(
      String pico,
      @Nullable List<Double> weights,
      @Nullable Integer queueLimit,
      @Nullable Integer backhaulLimit,
      @Nullable Costs costs,
      @Nullable String policy) {
    public Attach {
      Admin.checkName("pico", required("pico", pico));
    }

    public static Attach of(String name, Pico pico, UplinkPolicy policy) {
      Pico.Costs costs = pico.costs();
      return new Attach(
          name,
          pico.weights(),
          pico.queueLimit(),
          pico.backhaulLimit(),
          new Costs(costs.backhaul(), costs.power(), costs.drop()),
          policy.label());
    }

    public Pico build() {
      return new Pico(
          required("weights", weights),
          requireNonNullElse(queueLimit, Pico.DEFAULT_LIMIT),
          requireNonNullElse(backhaulLimit, Pico.DEFAULT_LIMIT),
          costs == null ? Pico.Costs.DEFAULT : costs.build());
    }
  }

  public record Costs(@Nullable Double backhaul, @Nullable Double power, @Nullable Double drop) {
    public Pico.Costs build() {
      Pico.Costs usual = Pico.Costs.DEFAULT;
      return new Pico.Costs(
          requireNonNullElse(backhaul, usual.backhaul()),
          requireNonNullElse(power, usual.power()),
          requireNonNullElse(drop, usual.drop()));
    }
  }

  /**
   * The answer to an {@link Attach}.
   *
   * @param samples the slots that the pico's model has learned from
   * @param port the node's slot port; null if that could not be opened
   */
  public record Attached(String pico, String model, long samples, @Nullable Integer port) {}

  /** The reports of several picos for one slot, and how long they can wait for their grants. */
  public record SlotReports(List<SlotReport> reports, @Nullable Duration within) {
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

    public SlotReports {
      required("reports", reports);
      if (within != null && within.compareTo(LONGEST_WAIT) > 0) {
        throw new IllegalArgumentException("within must be at most 1m");
      }
    }

    long slot() {
      long slot = required("slot", reports.get(0).slot());
      if (reports.stream().anyMatch(report -> required("slot", report.slot()) != slot)) {
        throw new IllegalArgumentException("the reports must be for one slot");
      }
      return slot;
    }

    int withinMicros() {
      return within == null ? 0 : (int) Durations.toMicros(within);
    }
  }

  /** The answer to {@link SlotReports}, in their order. */
  public record SlotGrants(List<SlotGrant> grants) {}

  /** A {@link Report} for one slot of a named pico. */
  public record SlotReport(
      String pico,
      @Nullable Long slot,
      @Nullable List<UserReport> users,
      @Nullable Integer backhaul,
      @Nullable Integer drain) {
    public SlotReport {
      required("pico", pico);
    }

    Report build() {
      return new Report(
          required("users", users).stream().map(UserReport::build).toList(),
          required("backhaul", backhaul),
          required("drain", drain));
    }
  }

  public record UserReport(
      @Nullable Integer queue,
      @Nullable Integer arrivals,
      @Nullable Integer local,
      @Nullable Integer joint) {
    Report.User build() {
      return new Report.User(
          required("queue", queue),
          required("arrivals", arrivals),
          required("local", local),
          required("joint", joint));
    }
  }

  /** The answer to a {@link SlotReport}. An idle slot has no user. */
  public record SlotGrant(
      String pico, long slot, String mode, @Nullable Integer user, int packets) {
    static SlotGrant of(String pico, long slot, Grant grant) {
      return new SlotGrant(
          pico,
          slot,
          grant.mode().label(),
          grant.mode() == Grant.Mode.IDLE ? null : grant.user(),
          grant.packets());
    }
  }

  /** Returns the policy of that name, which is the learner if there is none. */
  public static UplinkPolicy policy(@Nullable String label) {
    List<UplinkPolicy> policies = List.of(UplinkPolicy.values());
    return label == null
        ? UplinkPolicy.OLIUS
        : policies.stream()
            .filter(policy -> policy.label().equals(label))
            .findAny()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "policy must be one of "
                            + policies.stream().map(UplinkPolicy::label).toList()));
  }

  /** Throws an {@link IllegalArgumentException} that names an absent field. */
  public static <T> T required(String name, @Nullable T value) {
    if (value == null) {
      throw new IllegalArgumentException(name + " is missing");
    }
    return value;
  }
}
