package dev.edgewise.coordinator.cloud;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The coordinator's copy of a Nomad task's output, which says so if it lacks a part. Copying and
 * closing block, and the run makes one such call at a time.
 */
final class NomadLog {
  /** So that a job that never stops writing is still timed, billed and cancelled. */
  private static final int MAX_BYTES_AT_ONCE = 8 << 20;

  private static final int LAST_TRIES = 10;

  private final OutputStream copy;
  private long offset;
  private boolean atLineStart = true;
  private int triesLeft = LAST_TRIES;
  private volatile @Nullable String gap;

  NomadLog(OutputStream copy) {
    this.copy = copy;
  }

  /** Copies what is new. Returns false if an ended task has output that another call may get. */
  boolean copyFrom(NomadApi nomad, NomadAllocation task) {
    if (!task.reachable()) {
      missing("the client that has it is out of reach");
      return true;
    }
    long limit = offset + MAX_BYTES_AT_ONCE;
    try (InputStream in = nomad.output(task, offset)) {
      byte[] buffer = new byte[1 << 16];
      for (int read; offset < limit && (read = in.read(buffer)) > 0; ) {
        copy.write(buffer, 0, read);
        offset += read;
        atLineStart = buffer[read - 1] == '\n';
      }
      gap = null;
      return offset < limit;
    } catch (IOException e) {
      if (e instanceof NomadApi.Refused refused && refused.isDenial()) {
        missing("the coordinator's NOMAD_TOKEN lacks the capability read-logs");
        return true;
      }
      missing(NomadApi.inWords(e));
      return task.ending() == null || --triesLeft <= 0;
    }
  }

  /** Returns why the copy may lack a part, if it may. */
  @Nullable String gap() {
    return gap;
  }

  void missing(String why) {
    gap = "its output could not be read to the end: " + why;
  }

  void close() throws IOException {
    try (copy) {
      if (gap != null) {
        copy.write(((atLineStart ? "" : "\n") + "[edgewise: " + gap + "]\n").getBytes(UTF_8));
      }
    }
  }
}
