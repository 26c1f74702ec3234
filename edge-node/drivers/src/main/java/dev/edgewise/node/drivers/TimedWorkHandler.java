package dev.edgewise.node.drivers;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.JobContext;
import dev.edgewise.api.JobHandler;
import dev.edgewise.api.internal.format.Durations;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Emulated work. It holds its slot for at least the payload's {@code work} over the node's speed,
 * pauses left out, and uses next to no processor time, so one machine can stand in for several.
 */
final class TimedWorkHandler implements JobHandler {
  private static final long CHECKPOINT_NANOS = 1_000_000;

  private final double speed;

  TimedWorkHandler(double speed) {
    if (!(speed > 0)) {
      throw new IllegalArgumentException("speed must be above zero, not " + speed);
    }
    this.speed = speed;
  }

  @Override
  public String name() {
    return "edgewise.timed-work";
  }

  @Override
  public @Nullable Object run(JobContext job) throws InterruptedException {
    JsonNode work = job.payload().path("work");
    if (!work.isTextual()) {
      throw new IllegalArgumentException("the payload must be like {\"work\": \"200ms\"}");
    }
    long leftNanos =
        (long) Math.ceil(Durations.toMicros(Durations.parse(work.textValue())) * 1e3 / speed);
    while (leftNanos > 0) {
      job.checkpoint();
      long start = System.nanoTime();
      LockSupport.parkNanos(Math.min(leftNanos, CHECKPOINT_NANOS));
      leftNanos -= System.nanoTime() - start;
    }
    return null;
  }
}
