package dev.edgewise.node.core.function;

import java.util.List;

/** An attempt that has been admitted, and is about to start. */
public interface Seat {
  /** Returns the GPUs that it holds. */
  List<Integer> gpus();

  /** Returns those that it could hold: its own and the free ones. */
  List<Integer> gpuChoices();

  /** Has it hold these of its choices, in place of its own. */
  void take(List<Integer> gpus);
}
