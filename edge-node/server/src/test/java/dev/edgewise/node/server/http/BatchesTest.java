package dev.edgewise.node.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.streams.ReadStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class BatchesTest {
  private final Sender sender = new Sender();
  private final Batches batches = new Batches(sender);

  @Test
  void readsNothingUnaskedAndOneBatchAhead() {
    assertThat(sender.sendUntilPaused(Batches.BYTES / 4)).isZero();

    Future<List<Buffer>> first = batches.next();

    assertThat(sender.sendUntilPaused(Batches.BYTES / 4)).isEqualTo(8);
    assertThat(first.result()).hasSize(4);
  }

  @Test
  void singleBytesAreBoundedToo() {
    batches.next();

    assertThat(sender.sendUntilPaused(1)).isEqualTo(2 * Batches.MAX_PIECES);
  }

  @Test
  void endHandsOverTheRestAndThenNothing() {
    Future<List<Buffer>> rest = batches.next();
    sender.pieces.handle(Buffer.buffer("last"));
    sender.end.handle(null);

    assertThat(rest.result()).containsExactly(Buffer.buffer("last"));
    assertThat(batches.next().result()).isEmpty();
  }

  @Test
  void streamThatBreaksBetweenBatchesFailsTheNext() {
    sender.failure.handle(new IOException("cut"));

    assertThat(batches.next().cause()).hasMessage("cut");
  }

  @Test
  void restIsDroppedWithoutPausing() {
    batches.dropRest();

    assertThat(sender.sendUntilPaused(Batches.BYTES)).isEqualTo(Sender.PIECES);
  }

  private static final class Sender implements ReadStream<Buffer> {
    static final int PIECES = 5_000;

    Handler<Buffer> pieces = piece -> {};
    Handler<Void> end = done -> {};
    Handler<Throwable> failure = broken -> {};
    private boolean paused;

    int sendUntilPaused(int pieceBytes) {
      Buffer piece = Buffer.buffer(new byte[pieceBytes]);
      int sent = 0;
      for (; !paused && sent < PIECES; sent++) {
        pieces.handle(piece);
      }
      return sent;
    }

    @Override
    public Sender handler(Handler<Buffer> handler) {
      pieces = handler;
      return this;
    }

    @Override
    public Sender endHandler(Handler<Void> handler) {
      end = handler;
      return this;
    }

    @Override
    public Sender exceptionHandler(Handler<Throwable> handler) {
      failure = handler;
      return this;
    }

    @Override
    public Sender pause() {
      paused = true;
      return this;
    }

    @Override
    public Sender resume() {
      paused = false;
      return this;
    }

    @Override
    public Sender fetch(long amount) {
      throw new UnsupportedOperationException("it is only paused and resumed");
    }
  }
}
