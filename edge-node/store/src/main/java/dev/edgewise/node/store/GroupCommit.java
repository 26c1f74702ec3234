package dev.edgewise.node.store;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.journal.JournalRecord;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that writes the log and answers reads. Whatever queues up during one sync is committed
 * in the next.
 */
final class GroupCommit {
  private static final Logger LOG = LoggerFactory.getLogger(GroupCommit.class);
  private static final int MAX_BATCH = 2_048;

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
  private final Upkeep upkeep;
  private final Executor loop;
  private final Thread thread = new Thread(this::run, "edgewise-journal");

  // Bounded by its callers: a few writes for each job that a queue limit admits, and capped reads.
  private final BlockingQueue<List<Request>> requests = new LinkedBlockingQueue<>();
  private List<Request> thisTurn = new ArrayList<>(); // Guarded by this.
  private boolean handOverDue; // Guarded by this.
  private final Deque<Write> unwritten = new ArrayDeque<>();
  private volatile @Nullable String writeFailure;

  GroupCommit(JournalFile file, Upkeep upkeep, Executor loop) {
    this.file = file;
    this.upkeep = upkeep;
    this.loop = loop;
  }

  void start() {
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

  Optional<String> failure() {
    return Optional.ofNullable(writeFailure);
  }

  /** Tries once more to write what is queued, and ends the thread. */
  void stop() throws InterruptedException {
    handOver();
    requests.add(List.of(new Stop()));
    thread.join();
  }

  private void run() {
    List<Request> batch = new ArrayList<>();
    while (!batch.contains(new Stop())) {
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
    for (Request request : batch) {
      if (request instanceof Write write) {
        unwritten.add(write);
      }
    }
    write(callbacks);
    for (Request request : batch) {
      if (request instanceof Read<?> read) {
        callbacks.add(answer(read));
      }
    }
    if (!callbacks.isEmpty()) {
      loop.execute(() -> callbacks.forEach(GroupCommit::callBack));
    }
    upkeep.wakeIfDue();
  }

  private void write(List<Runnable> callbacks) {
    List<JournalRecord> records = new ArrayList<>(unwritten.size());
    for (Write write : unwritten) {
      if (write.record() != null) {
        records.add(write.record());
      }
    }
    try {
      // While failing, even an empty commit is worth trying: it shows when the disk is back.
      if (!records.isEmpty() || writeFailure != null || file.tables().isFailing()) {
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
      refuseOptionalWrites(failure, callbacks);
    }
  }

  /** The other writes stay, to be tried again. */
  private void refuseOptionalWrites(String failure, List<Runnable> callbacks) {
    for (Iterator<Write> writes = unwritten.iterator(); writes.hasNext(); ) {
      Consumer<EdgewiseException> refused = writes.next().refused();
      if (refused != null) {
        writes.remove();
        callbacks.add(
            () ->
                refused.accept(
                    new EdgewiseException(503, "the node takes no new jobs: " + failure)));
      }
    }
  }

  private <T> Runnable answer(Read<T> read) {
    try {
      T value = file.tables().read(read.task());
      return () -> read.reply().ok(value);
    } catch (SQLException | RuntimeException e) {
      return () ->
          read.reply()
              .refuse(
                  new EdgewiseException(
                      503, "the journal cannot be read (" + e.getMessage() + ")"));
    }
  }

  private static void callBack(Runnable callback) {
    try {
      callback.run();
    } catch (RuntimeException e) {
      LOG.error("A step after a journal write failed", e);
    }
  }
}
