package dev.edgewise.node.content;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobInput;
import dev.edgewise.node.calls.Refusals;
import dev.edgewise.node.execution.Workspaces;
import dev.edgewise.node.protocol.Order;
import dev.edgewise.node.protocol.Reply;
import dev.edgewise.node.protocol.RunId;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** Gives attempts their own copies of their inputs, so that no eviction can touch one in use. */
final class InputFiles {
  private record Pending(Order order, AtomicBoolean discarded) {}

  private final ReadThrough cache;
  private final Workspaces workspaces;
  private final Transfers threads;
  private final long freeDiskBytes;

  /** On the loop: those that are being staged. */
  private final Map<RunId, Pending> pending = new HashMap<>();

  InputFiles(ReadThrough cache, Workspaces workspaces, Transfers threads, long freeDiskBytes) {
    this.cache = cache;
    this.workspaces = workspaces;
    this.threads = threads;
    this.freeDiskBytes = freeDiskBytes;
  }

  void stage(Order order, Reply<Boolean> staged) {
    Pending work = new Pending(order, new AtomicBoolean());
    pending.put(order.run(), work);
    threads
        .submit(
            () -> {
              workspaces.prepare(order, directory -> fill(directory, work));
              return true;
            })
        .onComplete(
            done -> {
              pending.remove(order.run(), work);
              if (work.discarded().get()) {
                workspaces.discard(order);
              } else if (done.succeeded()) {
                staged.ok(true);
              } else {
                staged.refuse(Refusals.of(done.cause()));
              }
            });
  }

  void discard(Order order) {
    Pending work = pending.get(order.run());
    if (work == null) {
      workspaces.discard(order);
    } else {
      work.discarded().set(true);
    }
  }

  private void fill(Path directory, Pending work) throws IOException {
    Order order = work.order();
    for (JobInput input : order.spec().inputs()) {
      Source source = Source.of(input, order.tenant(), order.home());
      Path file = directory.resolve(input.name());
      Files.createDirectories(requireNonNull(file.getParent()));
      try {
        checkWanted(work);
        cache.read(source, false, reading -> write(reading, file, work));
      } catch (ChangedException e) {
        throw failure(input, 502, e);
      } catch (EdgewiseException e) {
        throw failure(input, e.status(), e);
      }
      if (input.executable()) {
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
      }
    }
  }

  private static EdgewiseException failure(JobInput input, int status, RuntimeException cause) {
    return new EdgewiseException(status, "the input '" + input.name() + "': " + cause.getMessage());
  }

  private static void checkWanted(Pending work) {
    if (work.discarded().get()) {
      throw new EdgewiseException(410, "it is no longer wanted");
    }
  }

  private void write(Reading reading, Path file, Pending work) throws IOException {
    File disk = requireNonNull(file.getParent()).toFile();
    long length = reading.version().length();
    if (length > disk.getTotalSpace() - freeDiskBytes) {
      throw new EdgewiseException(
          413, "its " + length + " bytes are more than the node's disk holds");
    }
    checkRoom(disk, length);
    try (OutputStream out = Files.newOutputStream(file)) {
      reading.copy(
          (bytes, offset, count) -> {
            checkWanted(work);
            checkRoom(disk, count);
            out.write(bytes, offset, count);
          });
    }
  }

  private void checkRoom(File disk, long bytes) {
    if (disk.getUsableSpace() - freeDiskBytes < bytes) {
      throw new EdgewiseException(503, "the disk has no room for it");
    }
  }
}
