package dev.edgewise.node.core.event;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobEvent;
import dev.edgewise.node.model.event.EventQueries.Entry;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The latest entries, within limits of number and size. It grows only as far as it must. */
final class EventRing {
  static final int MAX_ENTRIES = 1 << 15;

  private static final long MAX_BYTES = 12 << 20;
  private static final long BYTES_PER_ENTRY = 200;
  private static final long BYTES_PER_TAG = 48;

  private @Nullable Entry[] slots = new Entry[16];
  private int first;
  private int size;
  private long bytes;
  private long lastDropped;

  /** Its stamp must be above all before it. */
  void add(Entry entry) {
    bytes += sizeOf(entry);
    while (size == MAX_ENTRIES || (bytes > MAX_BYTES && size > 0)) {
      Entry oldest = get(0);
      slots[first] = null;
      first = (first + 1) % slots.length;
      size--;
      bytes -= sizeOf(oldest);
      lastDropped = oldest.stamp();
    }
    if (size == slots.length) {
      @Nullable Entry[] larger = new Entry[2 * size];
      for (int index = 0; index < size; index++) {
        larger[index] = get(index);
      }
      slots = larger;
      first = 0;
    }
    slots[(first + size++) % slots.length] = entry;
  }

  int size() {
    return size;
  }

  /** The oldest has the index 0. */
  Entry get(int index) {
    return requireNonNull(slots[(first + index) % slots.length]);
  }

  /** Returns the stamp of the latest entry that has made room, or 0. */
  long lastDropped() {
    return lastDropped;
  }

  /** Returns the index of the first entry above a stamp, or the size. */
  int indexAfter(long stamp) {
    int low = 0;
    int high = size;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (get(middle).stamp() > stamp) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  private static long sizeOf(Entry entry) {
    JobEvent.Change job = entry.job();
    long size =
        BYTES_PER_ENTRY + job.id().length() + (job.reason() == null ? 0 : job.reason().length());
    for (Map.Entry<String, String> tag : job.tags().entrySet()) {
      size += BYTES_PER_TAG + tag.getKey().length() + tag.getValue().length();
    }
    return size;
  }
}
