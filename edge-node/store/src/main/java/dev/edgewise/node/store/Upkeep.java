package dev.edgewise.node.store;

import dev.edgewise.api.ByteSize;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that saves the database behind the log, prunes it, and watches the disk's space. */
final class Upkeep {
  private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);
  private static final long EVERY_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** By size too, or fast writes would outrun it. */
  private static final long DUE_AT_BYTES = 1 << 20;

  private final JournalFile file;
  private final Retention retention;
  private final long minFreeBytes;
  private final Executor loop;
  private final Thread thread = new Thread(this::run, "edgewise-journal-upkeep");
  private volatile boolean resting;
  private volatile boolean stopping;
  private volatile @Nullable String spaceShortage;
  private volatile Consumer<List<Long>> pruned = keys -> {};

  Upkeep(JournalFile file, Retention retention, long minFreeBytes, Executor loop) {
    this.file = file;
    this.retention = retention;
    this.minFreeBytes = minFreeBytes;
    this.loop = loop;
  }

  void start() {
    checkSpace();
    thread.start();
  }

  void onPruned(Consumer<List<Long>> listener) {
    pruned = listener;
  }

  Optional<String> spaceShortage() {
    return Optional.ofNullable(spaceShortage);
  }

  /** Call it after each commit. */
  void wakeIfDue() {
    if (resting && file.tables().unsavedBytes() >= DUE_AT_BYTES) {
      LockSupport.unpark(thread);
    }
  }

  void stop() throws InterruptedException {
    stopping = true;
    LockSupport.unpark(thread);
    thread.join();
  }

  private void run() {
    while (!stopping) {
      checkSpace();
      boolean moreToPrune = saveAndPrune();
      resting = true;
      LockSupport.parkNanos(moreToPrune ? EVERY_NANOS / 20 : EVERY_NANOS);
      resting = false;
    }
  }

  private boolean saveAndPrune() {
    JournalClock clock = file.clock();
    try {
      if (file.tables().unsavedBytes() == 0
          && !clock.needsSaving()
          && file.tables().read(db -> retention.excess(db, clock)) <= 0) {
        return false;
      }
      List<Long> keys = file.save(db -> retention.prune(db, clock));
      if (!keys.isEmpty()) {
        loop.execute(() -> pruned.accept(keys));
      }
      return keys.size() == Retention.MAX_PER_STEP;
    } catch (SQLException | RuntimeException e) {
      LOG.debug("Cannot save the journal; the next write will say why", e);
      return false;
    }
  }

  // New jobs stop while there is still room to record how the accepted ones end.
  private void checkSpace() {
    boolean isShort = file.path().toFile().getUsableSpace() < minFreeBytes;
    spaceShortage =
        isShort
            ? "its disk has less than " + new ByteSize(minFreeBytes) + " free (limits.minFreeDisk)"
            : null;
  }
}
