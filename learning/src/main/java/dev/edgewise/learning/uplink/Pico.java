package dev.edgewise.learning.uplink;

import java.util.List;

/** What a controller is told of its pico station. It holds nothing about traffic or channels. */
public record Pico(List<Double> weights, int queueLimit, int backhaulLimit, Costs costs) {
  private static final int MAX_USERS = 64;
  public static final int DEFAULT_LIMIT = 8;
  static final int MAX_LIMIT = 256;
  static final int MAX_PACKETS = 1_000_000;
  private static final double MAX_COST = 1_000_000;

  /** The cost of a packet's slot in the backhaul queue, of a transmission, and of a lost packet. */
  public record Costs(double backhaul, double power, double drop) {
    public static final Costs DEFAULT = new Costs(1, 1, 20);

    public Costs {
      checkCost("costs.backhaul", backhaul);
      checkCost("costs.power", power);
      checkCost("costs.drop", drop);
    }
  }

  public Pico {
    weights = List.copyOf(weights);
    checkRange("the number of users", weights.size(), 1, MAX_USERS);
    weights.forEach(weight -> checkCost("a weight", weight));
    checkRange("queueLimit", queueLimit, 1, MAX_LIMIT);
    checkRange("backhaulLimit", backhaulLimit, 1, MAX_LIMIT);
  }

  public int users() {
    return weights.size();
  }

  /** Throws an {@link IllegalArgumentException} unless this pico could have made the report. */
  public void check(Report report) {
    if (report.users().size() != users()) {
      throw new IllegalArgumentException(
          "the pico has %d users, and the report %d".formatted(users(), report.users().size()));
    }
    checkRange("backhaul", report.backhaul(), 0, backhaulLimit);
    checkRange("drain", report.drain(), 0, MAX_PACKETS);
    for (Report.User user : report.users()) {
      checkRange("queue", user.queue(), 0, queueLimit);
      checkRange("arrivals", user.arrivals(), 0, MAX_PACKETS);
      checkRange("local", user.local(), 0, MAX_PACKETS);
      checkRange("joint", user.joint(), 0, MAX_PACKETS);
    }
  }

  /** The packets that joint detection would move from a queue into the backhaul. */
  int forwarded(int queue, int rate, int backhaul) {
    return Math.min(Math.min(queue, rate), backhaulLimit - backhaul);
  }

  static void checkRange(String name, long value, long least, long most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          "%s must be from %d to %d, not %d".formatted(name, least, most, value));
    }
  }

  private static void checkCost(String name, double value) {
    if (!(value >= 0 && value <= MAX_COST)) {
      throw new IllegalArgumentException(name + " must be from 0 to 1000000, not " + value);
    }
  }
}
