package dev.edgewise.node.server.service;

import dev.edgewise.node.model.run.LogChunk;
import dev.edgewise.node.model.run.RunLocation;
import io.vertx.core.buffer.Buffer;

/** How far one run's output has been read. */
final class LogCursor {
  private static final int MAX_HELD_BYTES = 8_192;

  final RunLocation source;

  /** The node that has the log: its worker, or that node's heir. */
  String holder;

  long offset;
  boolean givenUp;
  private Buffer held = Buffer.buffer();

  LogCursor(RunLocation source) {
    this.source = source;
    this.holder = source.node();
  }

  /** Takes the next bytes. Where outputs are merged, an unfinished line waits for its end. */
  Buffer advance(LogChunk chunk, boolean wholeLines) {
    offset += chunk.bytes().length;
    Buffer all = held.appendBytes(chunk.bytes());
    int end = all.length();
    while (wholeLines && end > 0 && all.getByte(end - 1) != '\n') {
      end--;
    }
    end = all.length() - end > MAX_HELD_BYTES ? all.length() : end;
    held = all.getBuffer(end, all.length());
    return all.getBuffer(0, end);
  }
}
