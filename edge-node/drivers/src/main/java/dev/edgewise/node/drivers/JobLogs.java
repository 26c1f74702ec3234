package dev.edgewise.node.drivers;

import dev.edgewise.node.model.job.LogQueries;
import dev.edgewise.node.model.run.LogChunk;
import dev.edgewise.node.model.run.RunId;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * The output of the attempts that ran on this node or on one whose heir it is, one file for each
 * that wrote anything.
 */
public final class JobLogs {
  private static final int MAX_FILES = 100_000;
  private static final Pattern NAME = Pattern.compile("\\w[\\w.@-]*");

  private final LogSpace space;
  private final long maxBytesPerLog;
  private final Map<String, LogWriter> beingWritten = new ConcurrentHashMap<>();

  /** Takes stock of the logs that the directory already holds. It blocks. */
  public JobLogs(Path dir, long maxBytesPerLog, long maxBytesTotal) {
    this.space = new LogSpace(dir, maxBytesTotal, MAX_FILES);
    this.maxBytesPerLog = maxBytesPerLog;
  }

  /**
   * Reads from an offset on. A run that wrote nothing, or whose log made room for newer ones, reads
   * as empty. It blocks, and may be called on any thread.
   */
  public LogChunk read(RunId run, long offset) {
    return read(run.toString(), offset);
  }

  /** Like {@link #read(RunId, long)}, for a name that {@link #newestWithin} gave. */
  public LogChunk read(String name, long offset) {
    if (offset < 0) {
      throw new IllegalArgumentException("a log's offset cannot be negative: " + offset);
    }
    // Looked up before the file is read, so that a log called complete has no late bytes.
    LogWriter writer = beingWritten.get(name);
    long readable = writer == null ? Long.MAX_VALUE : writer.size();
    Path path = space.file(name);
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      long left = Math.max(0, Math.min(readable, file.length()) - offset);
      byte[] bytes = new byte[(int) Math.min(left, LogChunk.MAX_BYTES)];
      if (left > 0) {
        file.seek(offset);
        file.readFully(bytes);
      }
      return new LogChunk(bytes, writer == null && bytes.length == left);
    } catch (IOException e) {
      if (e instanceof FileNotFoundException && (writer != null || Files.notExists(path))) {
        return new LogChunk(new byte[0], writer == null);
      }
      throw new UncheckedIOException(e);
    }
  }

  /** Returns whether a finished log of the run is here. It does not block. */
  public boolean has(RunId run) {
    return space.has(run.toString());
  }

  /** Says how much of a draining node's logs this one takes. It blocks. */
  public LogQueries.Room roomForOthers() {
    return space.roomForOthers();
  }

  /** Names the newest finished logs that fit, oldest first. It blocks. */
  public List<String> newestWithin(LogQueries.Room room) {
    return space.newestWithin(room);
  }

  /** Stores a piece of a draining node's log. Repeating it changes nothing. It blocks. */
  public void inherit(LogQueries.Piece piece) throws IOException {
    if (!NAME.matcher(piece.log()).matches()) {
      throw new IOException("'" + piece.log() + "' is not the name of a log");
    }
    if (!beingWritten.containsKey(piece.log())) {
      space.extend(piece.log(), piece.offset(), piece.bytes());
    }
  }

  /** Starts the log of a run that is elsewhere. Writing and closing block. */
  public OutputStream openCopy(RunId run) {
    return open(run);
  }

  /** Counts the run as being written until the writer is closed. It does not block. */
  LogWriter open(RunId run) {
    LogWriter writer =
        new LogWriter(
            run.toString(), space, maxBytesPerLog, () -> beingWritten.remove(run.toString()));
    beingWritten.put(run.toString(), writer);
    return writer;
  }
}
