package dev.edgewise.node.content;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.cache.store.Chunk;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class NodeOriginTest implements NodeOrigin.Requests {
  private static final ObjectVersion VERSION =
      ObjectVersion.checksummed("a".repeat(64), 10L * Chunk.BYTES, null, null);

  private final NodeOrigin origin = new NodeOrigin(this);
  private final List<Integer> asked = new ArrayList<>();
  private boolean mayAskEarly = true;

  @Test
  void asksOneChunkAheadAndNoneTwiceOrPastTheLast() {
    origin.read(0, null, () -> Integer.MAX_VALUE);
    assertThat(asked).containsExactly(0);

    read(1, 3);
    assertThat(asked).containsExactly(0, 1, 2);

    read(2, 3);
    read(3, 3);
    assertThat(asked).containsExactly(0, 1, 2, 3);
  }

  @Test
  void readerThatJumpsGetsTheChunkThatItNames() {
    read(1, 9);
    read(5, 9);
    read(2, 9);
  }

  @Test
  void readsOnWhenItMayNotAskEarly() {
    mayAskEarly = false;
    read(1, 9);
    read(2, 9);

    assertThat(asked).containsExactly(1, 2);
  }

  private void read(int index, int last) {
    assertThat(origin.read(index, VERSION, () -> last).label()).isEqualTo("chunk " + index);
  }

  @Override
  public Supplier<Chunk> ask(int index) {
    asked.add(index);
    return () -> new Chunk("chunk " + index, new byte[0]);
  }

  @Override
  public Optional<Supplier<Chunk>> askEarly(int index) {
    return mayAskEarly ? Optional.of(ask(index)) : Optional.empty();
  }
}
