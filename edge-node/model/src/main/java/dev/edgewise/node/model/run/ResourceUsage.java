package dev.edgewise.node.model.run;

import dev.edgewise.api.ByteSize;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The processor time that an attempt has used, and the most memory that it held; null if unknown.
 */
public record ResourceUsage(@Nullable Duration processorTime, @Nullable ByteSize memory) {
  public static final ResourceUsage UNKNOWN = new ResourceUsage(null, null);

  public boolean isWhole() {
    return processorTime != null && memory != null;
  }

  /** Joins two readings of one attempt. */
  public ResourceUsage max(ResourceUsage other) {
    return new ResourceUsage(
        processorTime == null
                || (other.processorTime != null && other.processorTime.compareTo(processorTime) > 0)
            ? other.processorTime
            : processorTime,
        memory == null || (other.memory != null && other.memory.bytes() > memory.bytes())
            ? other.memory
            : memory);
  }

  /** Adds up the workers of a gang. A sum with an unknown part is unknown. */
  public ResourceUsage plus(ResourceUsage other) {
    return new ResourceUsage(
        processorTime == null || other.processorTime == null
            ? null
            : processorTime.plus(other.processorTime),
        memory == null || other.memory == null
            ? null
            : new ByteSize(memory.bytes() + other.memory.bytes()));
  }
}
