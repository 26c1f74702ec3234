package dev.edgewise.node.content;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.RunId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** Gives attempts their own copies of their inputs, so that no eviction can touch one in use. */
final class InputFiles {
  private static final int SIZES_REMEMBERED = 100_000;

  private record Pending(Assignment assignment, AtomicBoolean discarded) {}

  private final ReadThrough cache;
  private final InputDirectories directories;
  private final TransferPool threads;
  private final DiskSpace space;

  /** The size of the inputs of attempts that found no room. */
  private final Cache<RunId, Long> measured =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(SIZES_REMEMBERED).build();

  /** On the loop: those that are being staged. */
  private final Map<RunId, Pending> pending = new HashMap<>();

  InputFiles(
      ReadThrough cache, InputDirectories directories, TransferPool threads, DiskSpace space) {
    this.cache = cache;
    this.directories = directories;
    this.threads = threads;
    this.space = space;
  }

  void stage(Assignment assignment, Reply<Boolean> staged) {
    Pending work = new Pending(assignment, new AtomicBoolean());
    pending.put(assignment.run(), work);
    threads
        .run(() -> directories.prepare(assignment, directory -> fill(directory, work)))
        .onComplete(
            done -> {
              pending.remove(assignment.run(), work);
              if (work.discarded().get()) {
                directories.discard(assignment);
              } else if (done.succeeded()) {
                staged.ok(true);
              } else {
                staged.refuse(Refusals.of(done.cause()));
              }
            });
  }

  void discard(Assignment assignment) {
    Pending work = pending.get(assignment.run());
    if (work == null) {
      directories.discard(assignment);
    } else {
      work.discarded().set(true);
    }
  }

  private void fill(Path directory, Pending work) throws IOException {
    Assignment assignment = work.assignment();
    Long known = measured.getIfPresent(assignment.run());
    try (InputCopy copy =
        new InputCopy(cache, space, assignment, directory, work.discarded()::get)) {
      if (!copy.run(known == null ? checksummedBytes(assignment) : known)) {
        measured.put(assignment.run(), copy.totalBytes());
        throw new EdgewiseException(
            503, "the disk has no room for their " + copy.totalBytes() + " bytes");
      }
    }
    measured.invalidate(assignment.run());
  }

  // Only inputs with a checksum count, since the others may have changed in length.
  private long checksummedBytes(Assignment assignment) {
    return assignment.spec().inputs().stream()
        .filter(input -> input.sha256() != null)
        .mapToLong(
            input ->
                cache.knownLength(ContentSource.of(input, assignment.tenant(), assignment.home())))
        .sum();
  }
}
