package dev.edgewise.node.protocol;

/**
 * The journal's part for small records that are neither jobs nor runs. No call blocks. Writes are
 * tried until the disk takes them, become durable in order with all others, and call back on the
 * node's loop.
 */
public interface Notebook {
  /** The value is written as JSON later, so it must be immutable. */
  void put(String topic, String name, Object value, Runnable durable);

  void erase(String topic, String name, Runnable durable);

  void afterWrites(Runnable durable);
}
