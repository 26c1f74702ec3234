package dev.edgewise.node.content;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.LongSupplier;

/**
 * The time by which objects age. It runs only while the node does, and goes on after a restart from
 * where it was last saved, so no step of the time of day can make an object old.
 */
final class ObjectClock implements InstantSource {
  private final Path mark;
  private final LongSupplier nanoTime;
  private final Instant start;
  private final long startNanos;

  /** Blocks. It is saved as the date of an empty file, like the objects' own ages. */
  ObjectClock(Path objects, LongSupplier nanoTime) throws IOException {
    this.mark = objects.resolveSibling(objects.getFileName() + ".clock");
    this.nanoTime = nanoTime;
    this.startNanos = nanoTime.getAsLong();
    // Without a mark, the directory's date is that of its newest object.
    this.start =
        Files.getLastModifiedTime(Files.exists(mark) ? mark : Files.createDirectories(objects))
            .toInstant();
  }

  @Override
  public Instant instant() {
    return start.plusNanos(nanoTime.getAsLong() - startNanos);
  }

  /** Blocks. */
  synchronized void save() throws IOException {
    // Dated first and then moved into place, or a crash could leave it with the wall clock's time.
    Path next = Files.write(mark.resolveSibling(mark.getFileName() + ".new"), new byte[0]);
    Files.setLastModifiedTime(next, FileTime.from(instant()));
    Files.move(next, mark, StandardCopyOption.ATOMIC_MOVE);
  }
}
