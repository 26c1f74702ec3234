package dev.edgewise.api.internal;

import dev.edgewise.api.internal.client.Failover;
import dev.edgewise.api.internal.client.OutageTimer;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A log or a file that goes on where it was when its node fails. It opens at the first read. */
final class ResumedStream extends InputStream {
  /** Opens it from its start, at a node that answers. */
  interface Opener {
    BlockingHttp.Opened open() throws InterruptedException;
  }

  private final Opener opener;
  private final OutageTimer outage = new OutageTimer();
  private BlockingHttp.@Nullable Opened source;
  private @Nullable String attempt;
  private long position;
  private long delivered;

  ResumedStream(Opener opener) {
    this.opener = opener;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    try {
      while (true) {
        BlockingHttp.Opened opened = source != null ? source : reopen();
        long beganNanos = System.nanoTime();
        try {
          return readNew(opened, bytes, offset, length);
        } catch (IOException broken) {
          source = null;
          // A quiet job's log may have been open for long, so this is a new outage.
          if (System.nanoTime() - beganNanos > Failover.MAX_OUTAGE.toNanos()) {
            outage.reset();
          }
          if (!outage.isShorterThan(Failover.MAX_OUTAGE)) {
            throw broken;
          }
          Thread.sleep(Failover.PAUSE.toMillis());
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("it was interrupted");
    }
  }

  private BlockingHttp.Opened reopen() throws InterruptedException {
    BlockingHttp.Opened opened = opener.open();
    // A log begins with the latest attempt, which may be a new one by now.
    if (!Objects.equals(attempt, opened.attempt())) {
      attempt = opened.attempt();
      delivered = 0;
    }
    position = 0;
    source = opened;
    return opened;
  }

  /** Passes over what was delivered before the break. */
  private int readNew(BlockingHttp.Opened opened, byte[] bytes, int offset, int length)
      throws IOException {
    while (true) {
      long seen = delivered - position;
      int count =
          opened.body().read(bytes, offset, seen > 0 ? (int) Math.min(seen, length) : length);
      if (count < 0 && position < opened.length()) {
        throw new IOException("it ended early");
      }
      if (count < 0) {
        return count;
      }
      position += count;
      if (seen == 0) {
        delivered = position;
        outage.reset();
        return count;
      }
    }
  }

  @Override
  public void close() throws IOException {
    if (source != null) {
      source.body().close();
    }
  }
}
