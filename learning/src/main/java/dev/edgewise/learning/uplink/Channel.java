package dev.edgewise.learning.uplink;

import java.util.List;
import java.util.SplittableRandom;

/** Where one user's rates come from. */
public sealed interface Channel {
  Independent DEFAULT =
      new Independent(
          List.of(new Rates(0, 1), new Rates(1, 3), new Rates(2, 4)),
          Distribution.of(0.3, 0.4, 0.3));

  Rates in(long slot, SplittableRandom random);

  /** Packets in a slot, with local and with joint detection. */
  record Rates(int local, int joint) {
    public Rates {
      Pico.checkRange("local", local, 0, Pico.MAX_PACKETS);
      Pico.checkRange("joint", joint, 0, Pico.MAX_PACKETS);
    }
  }

  /** A state drawn afresh in each slot. */
  record Independent(List<Rates> states, Distribution chances) implements Channel {
    @Override
    public Rates in(long slot, SplittableRandom random) {
      return states.get(chances.draw(random));
    }
  }

  /** A recording, played in a loop from an offset. */
  record Recorded(List<Rates> slots, int offset) implements Channel {
    @Override
    public Rates in(long slot, SplittableRandom random) {
      return slots.get((int) ((offset + slot) % slots.size()));
    }
  }
}
