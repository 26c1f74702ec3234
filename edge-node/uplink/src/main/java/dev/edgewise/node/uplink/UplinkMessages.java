package dev.edgewise.node.uplink;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.learning.uplink.Pico;
import dev.edgewise.learning.uplink.Report;
import java.util.List;
import java.util.Locale;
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
      @Nullable Costs costs) {
    public Attach {
      Admin.checkName("pico", required("pico", pico));
    }

    public static Attach of(String name, Pico pico) {
      Pico.Costs costs = pico.costs();
      return new Attach(
          name,
          pico.weights(),
          pico.queueLimit(),
          pico.backhaulLimit(),
          new Costs(costs.backhaul(), costs.power(), costs.drop()));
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

  /** The answer to an {@link Attach}, with the slots that the pico's model has learned from. */
  public record Attached(String pico, String model, long samples) {}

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

    public static SlotReport of(String pico, long slot, Report report) {
      return new SlotReport(
          pico,
          slot,
          report.users().stream()
              .map(
                  user -> new UserReport(user.queue(), user.arrivals(), user.local(), user.joint()))
              .toList(),
          report.backhaul(),
          report.drain());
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

    public Grant build() {
      return user == null
          ? Grant.IDLE
          : new Grant(Grant.Mode.valueOf(mode.toUpperCase(Locale.ROOT)), user, packets);
    }
  }

  /** Throws an {@link IllegalArgumentException} that names an absent field. */
  public static <T> T required(String name, @Nullable T value) {
    if (value == null) {
      throw new IllegalArgumentException(name + " is missing");
    }
    return value;
  }
}
