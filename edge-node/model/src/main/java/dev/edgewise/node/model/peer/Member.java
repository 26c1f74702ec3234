package dev.edgewise.node.model.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.run.RunId;
import java.nio.ByteBuffer;

/**
 * A node with one of its journals. After it has lost its disk, a node is another member.
 *
 * @param origin stands for the journal, and is the upper part of each epoch that it issues
 */
public record Member(String name, long origin) {
  private static final int EPOCH_BITS = 28;

  public static Member of(NodeProfile node) {
    return of(node.name(), node.store());
  }

  public static Member of(String name, String store) {
    long hash = ByteBuffer.wrap(Digests.start().digest(store.getBytes(UTF_8))).getLong();
    return new Member(name, Math.max(1, hash >>> (EPOCH_BITS + 1)));
  }

  /** Returns the member that dispatched a run which has an epoch. */
  public static Member dispatcherOf(RunId run) {
    return new Member(run.home(), run.epoch() >>> EPOCH_BITS);
  }

  public long firstEpoch() {
    return origin << EPOCH_BITS;
  }
}
