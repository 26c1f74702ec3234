package dev.edgewise.node.model.run;

import dev.edgewise.api.ByteSize;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The processor time that an attempt has used, the most memory that it held, and once it has ended
 * how long it was held up. Each is null if unknown.
 */
public record ResourceUsage(
    @Nullable Duration processorTime, @Nullable ByteSize memory, @Nullable Pressure pressure) {
  public static final ResourceUsage UNKNOWN = new ResourceUsage(null, null);

  /** How long all of its processes waited for a core, and how long some waited for the disk. */
  public record Pressure(Duration processor, Duration disk) {}

  public ResourceUsage(@Nullable Duration processorTime, @Nullable ByteSize memory) {
    this(processorTime, memory, null);
  }

  public ResourceUsage with(@Nullable Pressure counted) {
    return new ResourceUsage(processorTime, memory, counted);
  }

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
