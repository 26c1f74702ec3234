package dev.edgewise.node.content;

import dev.edgewise.cache.store.Chunk;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An object at the node that stores it. The next chunk is asked for early, so that the two nodes
 * work at the same time.
 */
final class NodeOrigin implements Origin {
  /** Asks the node for chunks. Getting an answer blocks. */
  interface Requests {
    /** Blocks until a chunk may be asked for. */
    Supplier<Chunk> ask(int index);

    /** Returns nothing if that could hold up something that is needed now. */
    Optional<Supplier<Chunk>> askEarly(int index);
  }

  private record Early(int index, Supplier<Chunk> answer) {}

  private final Requests requests;

  // Guarded by this, as the readers of an object share its origin.
  private @Nullable Early early;
  private int wantedUpTo = -1;

  NodeOrigin(Requests requests) {
    this.requests = requests;
  }

  @Override
  public Chunk read(int index, @Nullable ObjectVersion expected, IntSupplier lastWanted) {
    Supplier<Chunk> answer = takeEarly(index).orElseGet(() -> requests.ask(index));
    // Without a version the length is unknown, so there may be no next chunk.
    if (expected != null) {
      askForNext(index, lastWanted);
    }
    return answer.get();
  }

  private synchronized Optional<Supplier<Chunk>> takeEarly(int index) {
    Early asked = early;
    early = null;
    return asked != null && asked.index() == index ? Optional.of(asked.answer()) : Optional.empty();
  }

  private synchronized void askForNext(int index, IntSupplier lastWanted) {
    if (index > wantedUpTo) {
      wantedUpTo = lastWanted.getAsInt(); // This searches the cache, so not for every chunk.
    }
    if (index < wantedUpTo) {
      early = requests.askEarly(index + 1).map(next -> new Early(index + 1, next)).orElse(null);
    }
  }
}
