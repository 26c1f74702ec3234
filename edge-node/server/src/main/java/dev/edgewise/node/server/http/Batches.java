package dev.edgewise.node.server.http;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.streams.ReadStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a stream's pieces, so that another thread is woken once for many. It reads one batch
 * ahead, and nothing before the first is asked for. On the stream's loop.
 */
final class Batches {
  static final int BYTES = 512 << 10;

  /** A sender of single bytes must not fill the heap with their wrappers. */
  static final int MAX_PIECES = 1_024;

  private final ReadStream<Buffer> stream;
  private List<Buffer> pieces = new ArrayList<>();
  private int bytes;
  private boolean ended;
  private @Nullable Throwable failure;
  private @Nullable Promise<List<Buffer>> taker;

  Batches(ReadStream<Buffer> stream) {
    this.stream = stream;
    stream.pause();
    stream.handler(this::add);
    stream.endHandler(
        end -> {
          ended = true;
          handOver();
        });
    stream.exceptionHandler(
        broken -> {
          failure = broken;
          handOver();
        });
  }

  /** Completes with an empty batch at the end. Ask for one at a time. */
  Future<List<Buffer>> next() {
    Promise<List<Buffer>> batch = Promise.promise();
    taker = batch;
    handOver();
    resume();
    return batch.future();
  }

  void dropRest() {
    pieces.clear();
    if (!ended) {
      stream.handler(piece -> {});
    }
    resume();
  }

  private void resume() {
    if (!ended) {
      stream.resume();
    }
  }

  private void add(Buffer piece) {
    pieces.add(piece);
    bytes += piece.length();
    handOver();
    if (isFull()) {
      stream.pause();
    }
  }

  private boolean isFull() {
    return bytes >= BYTES || pieces.size() >= MAX_PIECES;
  }

  private void handOver() {
    Promise<List<Buffer>> waiting = taker;
    if (waiting != null && (ended || isFull())) {
      List<Buffer> batch = pieces;
      taker = null;
      pieces = new ArrayList<>();
      bytes = 0;
      waiting.complete(batch);
    } else if (waiting != null && failure != null) {
      taker = null;
      waiting.fail(failure);
    }
  }
}
