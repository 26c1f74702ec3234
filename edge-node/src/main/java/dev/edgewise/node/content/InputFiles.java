package dev.edgewise.node.content;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.calls.Refusals;
import dev.edgewise.node.execution.Workspaces;
import dev.edgewise.node.protocol.Order;
import dev.edgewise.node.protocol.Reply;
import dev.edgewise.node.protocol.RunId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** Gives attempts their own copies of their inputs, so that no eviction can touch one in use. */
final class InputFiles {
  private static final int SIZES_REMEMBERED = 100_000;

  private record Pending(Order order, AtomicBoolean discarded) {}

  private final ReadThrough cache;
  private final Workspaces workspaces;
  private final Transfers threads;
  private final DiskSpace space;

  /** The size of the inputs of attempts that found no room. */
  private final Cache<RunId, Long> measured =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(SIZES_REMEMBERED).build();

  /** On the loop: those that are being staged. */
  private final Map<RunId, Pending> pending = new HashMap<>();

  InputFiles(ReadThrough cache, Workspaces workspaces, Transfers threads, DiskSpace space) {
    this.cache = cache;
    this.workspaces = workspaces;
    this.threads = threads;
    this.space = space;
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
    Long known = measured.getIfPresent(order.run());
    try (InputCopy copy = new InputCopy(cache, space, order, directory, work.discarded()::get)) {
      if (!copy.run(known == null ? checksummedBytes(order) : known)) {
        measured.put(order.run(), copy.totalBytes());
        throw new EdgewiseException(
            503, "the disk has no room for their " + copy.totalBytes() + " bytes");
      }
    }
    measured.invalidate(order.run());
  }

  // The others may have changed since their lengths were seen.
  private long checksummedBytes(Order order) {
    return order.spec().inputs().stream()
        .filter(input -> input.sha256() != null)
        .mapToLong(input -> cache.knownLength(Source.of(input, order.tenant(), order.home())))
        .sum();
  }
}
