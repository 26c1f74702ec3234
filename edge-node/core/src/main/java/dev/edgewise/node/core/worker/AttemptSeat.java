package dev.edgewise.node.core.worker;

import dev.edgewise.node.core.function.Seat;
import java.util.List;

/**
 * An admitted attempt's GPUs, which it may trade for free ones until it starts. A gang's are fixed.
 */
record AttemptSeat(Attempt attempt, Allocator allocator) implements Seat {
  @Override
  public List<Integer> gpus() {
    return allocator.gpusOf(attempt);
  }

  @Override
  public List<Integer> gpuChoices() {
    return attempt.run.ofGangWorker() ? gpus() : allocator.gpusOpenTo(attempt::equals);
  }

  @Override
  public void take(List<Integer> gpus) {
    if (!attempt.run.ofGangWorker()) {
      allocator.moveTo(gpus, attempt);
    }
  }
}
