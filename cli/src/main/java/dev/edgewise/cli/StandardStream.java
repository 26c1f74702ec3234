package dev.edgewise.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Standard output or error. It keeps the first failure, which a {@code PrintStream} hides. */
final class StandardStream extends OutputStream {
  private static final int PIPE_BYTES = 64 * 1024;

  private final OutputStream target;
  private long offeredBytes;
  private boolean wroteAny;
  private @Nullable IOException failure;

  StandardStream(FileDescriptor descriptor) {
    target = new FileOutputStream(descriptor);
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
    offeredBytes += length;
    if (failure != null) {
      throw failure; // Going on would leave a gap in the middle.
    }
    try {
      target.write(bytes, offset, length);
      wroteAny = true;
    } catch (IOException e) {
      failure = e;
      throw e;
    }
  }

  synchronized @Nullable IOException failure() {
    return failure;
  }

  /** Whether the output is so short that a buffering tool would not have seen the broken pipe. */
  synchronized boolean wouldHaveFitInPipe() {
    return wroteAny && offeredBytes <= PIPE_BYTES;
  }

  /**
   * Java gives only the system's message, in the user's language, so this breaks a pipe to compare.
   */
  static boolean isBrokenPipe(IOException failure) {
    try {
      Pipe pipe = Pipe.open();
      pipe.source().close();
      try (Pipe.SinkChannel sink = pipe.sink()) {
        sink.write(ByteBuffer.allocate(1));
      }
      return false;
    } catch (IOException broken) {
      return Objects.equals(broken.getMessage(), failure.getMessage());
    }
  }
}
