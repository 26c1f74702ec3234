package dev.edgewise.node.content;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.internal.format.FileModes;
import dev.edgewise.node.model.run.Assignment;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * One try at copying an attempt's inputs into its directory. It blocks.
 *
 * <p>If room runs out, it gives back what it has and only measures the rest, so that the next try
 * can wait for room for all of them before it reads anything.
 */
final class InputCopy implements AutoCloseable {
  private final ReadThrough cache;
  private final Assignment assignment;
  private final Path directory;
  private final BooleanSupplier discarded;
  private final AtomicLong writtenBytes = new AtomicLong();
  private final DiskSpace.Reservation room;
  private final List<Path> files = new ArrayList<>();
  private boolean outOfRoom;

  /** The size of the inputs so far, whether they were written or measured. */
  private long totalBytes;

  InputCopy(
      ReadThrough cache,
      DiskSpace space,
      Assignment assignment,
      Path directory,
      BooleanSupplier discarded)
      throws IOException {
    this.cache = cache;
    this.assignment = assignment;
    this.directory = directory;
    this.discarded = discarded;
    this.room = space.open(directory, writtenBytes::get);
  }

  /** Returns whether there was room. It reads nothing unless there is for the expected bytes. */
  boolean run(long expectedBytes) throws IOException {
    if (expectedBytes <= room.capacity() && !room.growTo(expectedBytes)) {
      totalBytes = expectedBytes;
      return false;
    }
    for (JobInput input : assignment.spec().inputs()) {
      long before = totalBytes;
      try {
        checkWanted();
        read(
            input,
            reading -> {
              totalBytes = before;
              take(reading, input);
            });
      } catch (ChangedException e) {
        throw failure(input, 502, e);
      } catch (EdgewiseException e) {
        throw failure(input, e.status(), e);
      }
    }
    if (!outOfRoom) {
      setModes();
    }
    return !outOfRoom;
  }

  private void read(JobInput input, Content.Reader reader) throws IOException {
    String maker = input.url() == null ? assignment.nearby().get(input.sha256()) : null;
    if (maker != null) {
      try {
        cache.read(ContentSource.of(input, assignment.tenant(), maker), false, reader);
        return;
      } catch (EdgewiseException droppedOrOutOfReach) {
        checkWanted();
      }
    }
    cache.read(ContentSource.of(input, assignment.tenant(), assignment.home()), false, reader);
  }

  long totalBytes() {
    return totalBytes;
  }

  private void take(OpenObject reading, JobInput input) throws IOException {
    long length = reading.version().length();
    makeRoom(Math.max(0, length));
    if (outOfRoom && length >= 0) {
      totalBytes += length;
      return;
    }
    Path file = directory.resolve(input.name());
    Files.createDirectories(requireNonNull(file.getParent()));
    files.add(file);
    try (OutputStream out = Files.newOutputStream(file)) {
      writtenBytes.set(totalBytes);
      reading.copy(
          (bytes, offset, count) -> {
            checkWanted();
            makeRoom(count);
            totalBytes += count;
            if (!outOfRoom) {
              out.write(bytes, offset, count);
              writtenBytes.set(totalBytes);
            }
          });
    }
  }

  // Last, since a file that is read-only could not be emptied or written again.
  private void setModes() throws IOException {
    for (JobInput input : assignment.spec().inputs()) {
      String mode = input.mode() == null && input.executable() ? "755" : input.mode();
      if (mode != null) {
        Files.setPosixFilePermissions(directory.resolve(input.name()), FileModes.permissions(mode));
      }
    }
  }

  private void makeRoom(long moreBytes) throws IOException {
    if (moreBytes > room.capacity() - totalBytes) {
      throw new EdgewiseException(
          413,
          "with it the job's inputs are more than the %d bytes that the node's disk holds"
              .formatted(Math.max(0, room.capacity())));
    }
    outOfRoom = outOfRoom || !room.growOrGiveBack(totalBytes + moreBytes, this::emptyFiles);
  }

  // They are truncated, since deleting the file that is still open would free no space.
  private void emptyFiles() throws IOException {
    for (Path file : files) {
      Files.write(file, new byte[0]);
    }
  }

  private void checkWanted() {
    if (discarded.getAsBoolean()) {
      throw new EdgewiseException(410, "it is no longer wanted");
    }
  }

  private static EdgewiseException failure(JobInput input, int status, RuntimeException cause) {
    return new EdgewiseException(status, "the input '" + input.name() + "': " + cause.getMessage());
  }

  @Override
  public void close() {
    room.close();
  }
}
