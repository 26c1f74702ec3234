package dev.edgewise.learning.uplink;

import java.util.List;

/**
 * The world that controllers face, of which they see only each {@link Pico} and its reports.
 *
 * @param permits how many picos may use joint detection in one slot
 */
public record Scenario(List<Station> stations, int permits) {
  public static final int MAX_STATIONS = 1_024;
  public static final Distribution DEFAULT_DRAIN = Distribution.of(0.3, 0.4, 0.3);

  /** A pico, with its users in the order of its weights. */
  public record Station(Pico pico, List<User> users, Distribution drain) {}

  public record User(Distribution arrivals, Channel channel) {}

  public Scenario {
    stations = List.copyOf(stations);
    Pico.checkRange("the number of picos", stations.size(), 1, MAX_STATIONS);
    Pico.checkRange("permits", permits, 0, MAX_STATIONS);
  }

  public List<Pico> picos() {
    return stations.stream().map(Station::pico).toList();
  }

  /**
   * Returns whether each slot is independent of the others, as the optimum and the bound assume.
   */
  boolean isIndependent() {
    return stations.stream()
        .flatMap(station -> station.users().stream())
        .allMatch(user -> user.channel() instanceof Channel.Independent);
  }
}
