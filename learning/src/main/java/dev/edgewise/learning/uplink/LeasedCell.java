package dev.edgewise.learning.uplink;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Leases each pico's permit, as when it has a controller to itself and the owner never answers
 * within a slot. Slots are the clock, and messages arrive between two of them.
 */
public final class LeasedCell implements Cell {
  public static final int SHORTEST_TERM = 4;

  private final List<Controller> controllers;
  private final List<String> names;
  private final Lessee lessee;
  private final Lessor lessor;
  private long slot;

  public LeasedCell(List<Controller> controllers, int permits, int termSlots) {
    this.controllers = controllers;
    names = IntStream.range(0, controllers.size()).mapToObj(Integer::toString).toList();
    lessee = new Lessee("replay", termSlots);
    lessor = new Lessor(permits, termSlots);
  }

  @Override
  public List<Grant> decide(List<Report> reports) {
    Grant[] grants = new Grant[controllers.size()];
    Arrays.setAll(
        grants,
        pico -> lessee.decide(names.get(pico), controllers.get(pico), reports.get(pico), slot));
    if (slot % lessee.round() == 0) {
      exchange(lessee.bid(slot));
    }
    if (lessee.canHandBack()) {
      exchange(lessee.restate(slot));
    }
    slot++;
    return List.of(grants);
  }

  private void exchange(Bid bid) {
    lessor.hear(bid, slot);
    lessor.allot(slot).forEach(lessee::take);
  }
}
