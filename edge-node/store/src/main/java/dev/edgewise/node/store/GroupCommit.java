package dev.edgewise.node.store;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.journal.JournalRecord;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The journal's one thread. Whatever queues up during one sync is committed in the next. */
final class GroupCommit {
  private static final Logger LOG = LoggerFactory.getLogger(GroupCommit.class);
  private static final int MAX_BATCH = 2_048;
  private static final long UPKEEP_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long RETRY_MILLIS = 200;

  /** Something for the thread to do. */
  sealed interface Request {}

  /**
   * A write. With no {@code refused} it is tried until it succeeds; with no record it only waits.
   */
  record Write(
      @Nullable JournalRecord record,
      Runnable durable,
      @Nullable Consumer<EdgewiseException> refused)
      implements Request {}

  /** A read, which sees the writes asked for before it unless the disk is failing. */
  record Read<T>(Database.Task<T> task, Reply<T> reply) implements Request {}

  private record Stop() implements Request {}

  private final JournalFile file;
  private final Retention retention;
  private final long minFreeBytes;
  private final Executor loop;
  private final Thread thread = new Thread(this::run, "edgewise-journal");

  // Bounded by its callers: a few writes for each job that a queue limit admits, and capped reads.
  private final BlockingQueue<List<Request>> requests = new LinkedBlockingQueue<>();
  private List<Request> thisTurn = new ArrayList<>(); // Guarded by this.
  private boolean handOverDue; // Guarded by this.
  private final Deque<Write> unwritten = new ArrayDeque<>();
  private volatile @Nullable String writeFailure;
  private volatile @Nullable String spaceShortage;
  private long upkeepAt = System.nanoTime();
  private int requestsSinceUpkeep;
  private volatile Consumer<List<Long>> pruned = keys -> {};

  GroupCommit(JournalFile file, Retention retention, long minFreeBytes, Executor loop) {
    this.file = file;
    this.retention = retention;
    this.minFreeBytes = minFreeBytes;
    this.loop = loop;
  }

  void start() {
    checkSpace();
    thread.start();
  }

  /** Hands over the requests of one turn of the loop together, so that they share a sync. */
  synchronized void add(Request request) {
    thisTurn.add(request);
    if (!handOverDue) {
      handOverDue = true;
      loop.execute(this::handOver);
    }
  }

  /**
   * For a write that nothing waits for. It joins the next commit, or the next look at the queue.
   */
  synchronized void addLazily(Write write) {
    thisTurn.add(write);
  }

  private synchronized void handOver() {
    handOverDue = false;
    if (!thisTurn.isEmpty()) {
      requests.add(thisTurn);
      thisTurn = new ArrayList<>();
    }
  }

  void onPruned(Consumer<List<Long>> listener) {
    pruned = listener;
  }

  Optional<String> failure() {
    return Optional.ofNullable(writeFailure).or(() -> Optional.ofNullable(spaceShortage));
  }

  /** Tries once more to write what is queued, and ends the thread. */
  void stop() throws InterruptedException {
    handOver();
    requests.add(List.of(new Stop()));
    thread.join();
  }

  private void run() {
    List<Request> batch = new ArrayList<>();
    while (batch.stream().noneMatch(Stop.class::isInstance)) {
      batch.clear();
      try {
        List<Request> turn =
            requests.poll(
                unwritten.isEmpty() || writeFailure != null ? RETRY_MILLIS : 0,
                TimeUnit.MILLISECONDS);
        if (turn == null) {
          handOver();
        }
        while (turn != null) {
          batch.addAll(turn);
          turn = batch.size() < MAX_BATCH ? requests.poll() : null;
        }
      } catch (InterruptedException e) {
        return;
      }
      serve(batch);
    }
  }

  private void serve(List<Request> batch) {
    List<Runnable> callbacks = new ArrayList<>();
    batch.stream().filter(Write.class::isInstance).map(Write.class::cast).forEach(unwritten::add);
    write(callbacks);
    for (Request request : batch) {
      if (request instanceof Read<?> read) {
        callbacks.add(answer(read));
      }
    }
    if (!callbacks.isEmpty()) {
      loop.execute(() -> callbacks.forEach(GroupCommit::callBack));
    }
    // By count too, or fast writes would outrun the pruning.
    requestsSinceUpkeep += batch.size();
    if (System.nanoTime() - upkeepAt >= 0 || requestsSinceUpkeep >= MAX_BATCH) {
      requestsSinceUpkeep = 0;
      upkeep();
    }
  }

  private void write(List<Runnable> callbacks) {
    List<JournalRecord> records =
        unwritten.stream().flatMap(write -> Stream.ofNullable(write.record())).toList();
    try {
      // While failing, even an empty commit is worth trying: it shows when the disk is back.
      if (!records.isEmpty() || writeFailure != null) {
        file.commit(records);
      }
      if (writeFailure != null) {
        LOG.warn("{} can be written again", file.path());
        writeFailure = null;
      }
      unwritten.forEach(write -> callbacks.add(write.durable()));
      unwritten.clear();
    } catch (SQLException | IOException | RuntimeException e) {
      String failure = "its journal cannot be written (" + e.getMessage() + ")";
      if (writeFailure == null) {
        LOG.error(
            "Cannot write {}; refusing new jobs until it can be: {}", file.path(), e.getMessage());
      }
      writeFailure = failure;
      unwritten.removeIf(
          write -> {
            Consumer<EdgewiseException> refused = write.refused();
            return refused != null
                && callbacks.add(
                    () ->
                        refused.accept(
                            new EdgewiseException(503, "the node takes no new jobs: " + failure)));
          });
    }
  }

  private <T> Runnable answer(Read<T> read) {
    try {
      T value = read.task().run(file.db());
      return () -> read.reply().ok(value);
    } catch (SQLException | RuntimeException e) {
      file.db().discardStatements();
      return () ->
          read.reply()
              .refuse(
                  new EdgewiseException(
                      503, "the journal cannot be read (" + e.getMessage() + ")"));
    }
  }

  private void upkeep() {
    checkSpace();
    int excess = 0;
    try {
      int count = retention.excess(file.db(), file.clock());
      if (count > 0 || file.clock().needsSaving()) {
        List<Long> keys = new ArrayList<>();
        file.commit(db -> keys.addAll(retention.prune(db, file.clock(), count)));
        if (!keys.isEmpty()) {
          loop.execute(() -> pruned.accept(keys));
        }
      }
      excess = count;
    } catch (SQLException | IOException e) {
      file.db().discardStatements();
      LOG.debug("Cannot prune the journal; the next write will say why", e);
    }
    upkeepAt = System.nanoTime() + (excess > 0 ? UPKEEP_NANOS / 20 : UPKEEP_NANOS);
  }

  // New jobs stop while there is still room to record how the accepted ones end.
  private void checkSpace() {
    boolean isShort = file.path().toFile().getUsableSpace() < minFreeBytes;
    spaceShortage =
        isShort
            ? "its disk has less than " + new ByteSize(minFreeBytes) + " free (limits.minFreeDisk)"
            : null;
  }

  private static void callBack(Runnable callback) {
    try {
      callback.run();
    } catch (RuntimeException e) {
      LOG.error("A step after a journal write failed", e);
    }
  }
}
