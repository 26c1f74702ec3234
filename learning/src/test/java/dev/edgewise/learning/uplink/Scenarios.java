package dev.edgewise.learning.uplink;

import java.util.Collections;
import java.util.List;

/** The reference scenarios, and a way to play them. */
final class Scenarios {
  private Scenarios() {}

  static Scenario.Station station(int users, double rate, int limit, Distribution drain) {
    return new Scenario.Station(
        new Pico(List.of(1.0, 2.0, 3.0).subList(0, users), limit, limit, Pico.Costs.DEFAULT),
        Collections.nCopies(users, new Scenario.User(Distribution.pairs(rate), Channel.DEFAULT)),
        drain);
  }

  static Scenario picos(int count, double rate, int permits) {
    return new Scenario(
        Collections.nCopies(count, station(2, rate, 8, Scenario.DEFAULT_DRAIN)), permits);
  }

  static List<Scenario> reference() {
    return List.of(
        picos(1, 0.3, 1),
        picos(1, 0.7, 1),
        picos(1, 0.9, 1),
        new Scenario(List.of(station(2, 0.7, 8, Distribution.of(0.7, 0.3))), 1),
        new Scenario(List.of(station(3, 0.5, 6, Distribution.of(0.5, 0.3, 0.2))), 1));
  }

  static List<Controller> controllers(Scenario scenario, UplinkPolicy policy) {
    return scenario.picos().stream().map(policy::create).toList();
  }

  static Tally play(Scenario scenario, Cell cell, int slots) {
    Radio radio = new Radio(scenario, 7);
    Tally tally = new Tally(slots);
    for (int slot = 0; slot < slots; slot++) {
      tally.add(radio.play(cell));
    }
    return tally;
  }
}
