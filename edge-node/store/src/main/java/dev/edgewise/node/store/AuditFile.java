package dev.edgewise.node.store;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.api.internal.AuditEntry;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.audit.AuditQueries;
import dev.edgewise.node.support.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The audit trail as the node's loop uses it: nothing blocks, and answers come back on the loop. It
 * has a file and a thread of its own, so that no job waits for its writes or its searches.
 */
public final class AuditFile {
  private static final Logger LOG = LoggerFactory.getLogger(AuditFile.class);
  private static final long GATHER_MILLIS = 100;
  private static final int MAX_WAITING_TASKS = 256;
  private static final int MAX_UNWRITTEN_PER_ACTION = 10_000;

  /** How many entries it keeps of submissions, and of each other action. */
  public record Limits(int submissions, int others) {
    public static final Limits USUAL = new Limits(100_000, 10_000);

    int of(String action) {
      return action.equals(AuditAction.JOB_SUBMIT.label()) ? submissions : others;
    }
  }

  /** Entries in the order of their writing, and the number after which to go on. */
  public record Portion(List<AuditEntry> entries, long last) {}

  private interface Task<T> {
    T run() throws SQLException;
  }

  private final Path file;
  private final AuditTable table;
  private final Executor loop;
  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(
          1, task -> new Thread(task, "edgewise-audit"), new ThreadPoolExecutor.DiscardPolicy());
  private final AtomicInteger waitingTasks = new AtomicInteger();
  private final Map<String, List<AuditEntry>> unwritten = new HashMap<>(); // Guarded by this.
  private boolean writeDue; // Guarded by this.
  private long dropped; // Guarded by this.
  private boolean failing;

  /** Opens the trail in a directory that the caller has locked. It blocks. */
  public AuditFile(Path directory, Limits limits, Executor loop) throws IOException {
    this.file = directory.resolve(AuditTable.NAME);
    this.loop = loop;
    try {
      this.table = open(file, limits);
    } catch (SQLException e) {
      throw new StartupException("cannot use " + file + ": " + e.getMessage(), e);
    }
    thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
  }

  /** Writes the entry shortly, together with others. While the disk fails, it is tried again. */
  public synchronized void add(AuditEntry entry) {
    List<AuditEntry> line = unwritten.computeIfAbsent(entry.action(), first -> new ArrayList<>());
    if (line.size() < MAX_UNWRITTEN_PER_ACTION) {
      line.add(entry);
    } else {
      dropped++;
    }
    writeSoon();
  }

  /** Answers once all that was added is written, and synced unless it is only about jobs. */
  public void flush(Reply<Boolean> written) {
    run(this::write, written);
  }

  /** Takes another node's entries. Repeating it changes nothing. */
  public void inherit(List<AuditEntry> entries, Reply<Boolean> durable) {
    run(
        () -> {
          table.add(entries, true, true);
          return true;
        },
        durable);
  }

  /** Finds entries, newest first. It sees all that was added before, unless the disk fails. */
  public void read(AuditQueries.Read filter, Reply<List<AuditEntry>> found) {
    run(
        () -> {
          tryWrite();
          return table.read(filter);
        },
        found);
  }

  /** Goes through all entries, from the number 0 on. */
  public void after(long number, int limit, Reply<Portion> found) {
    run(
        () -> {
          tryWrite();
          return table.after(number, limit);
        },
        found);
  }

  /** Writes what is left and lets go of the file. Blocks, so it is not for the loop. */
  public void stop() throws InterruptedException, SQLException {
    thread.shutdown();
    if (thread.awaitTermination(1, TimeUnit.MINUTES)) {
      tryWrite();
      table.close();
    }
  }

  // Jobs matter more than their history, so damage here does not stop the node.
  private static AuditTable open(Path file, Limits limits) throws SQLException, IOException {
    try {
      return new AuditTable(file, limits);
    } catch (SQLException e) {
      if (!JournalFile.isDamage(e)) {
        throw e;
      }
      Path aside = file.resolveSibling(file.getFileName() + ".damaged");
      LOG.error("{} is damaged; it is now {}, and the audit trail begins anew", file, aside);
      Files.move(file, aside, StandardCopyOption.REPLACE_EXISTING);
      return new AuditTable(file, limits);
    }
  }

  private <T> void run(Task<T> task, Reply<T> reply) {
    if (waitingTasks.get() >= MAX_WAITING_TASKS) {
      reply.refuse(
          new EdgewiseException(
              429,
              "the node is busy: "
                  + MAX_WAITING_TASKS
                  + " requests are waiting for its audit trail"));
      return;
    }
    waitingTasks.incrementAndGet();
    thread.execute(
        () -> {
          waitingTasks.decrementAndGet();
          try {
            T result = task.run();
            loop.execute(() -> reply.ok(result));
          } catch (SQLException | RuntimeException e) {
            table.reset();
            EdgewiseException refusal =
                new EdgewiseException(503, "the audit trail failed (" + e.getMessage() + ")");
            loop.execute(() -> reply.refuse(refusal));
          }
        });
  }

  private synchronized void writeSoon() {
    if (!writeDue) {
      writeDue = true;
      var unused = thread.schedule(this::writeWhenDue, GATHER_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private void writeWhenDue() {
    synchronized (this) {
      writeDue = false;
    }
    tryWrite();
    if (failing) {
      writeSoon();
    }
  }

  private void tryWrite() {
    try {
      write();
    } catch (SQLException e) {
      table.reset();
      if (!failing) {
        LOG.error("Cannot write {}; its entries wait in memory: {}", file, e.getMessage());
      }
      failing = true;
    }
  }

  private boolean write() throws SQLException {
    Map<String, List<AuditEntry>> batch = new HashMap<>();
    synchronized (this) {
      unwritten.forEach((action, line) -> batch.put(action, List.copyOf(line)));
    }
    List<AuditEntry> entries = batch.values().stream().flatMap(List::stream).toList();
    if (!entries.isEmpty()) {
      table.add(entries, false, !entries.stream().allMatch(AuditFile::isOfJob));
      forget(batch);
    }
    failing = false;
    return true;
  }

  private static boolean isOfJob(AuditEntry entry) {
    return entry.action().startsWith("job.");
  }

  private void forget(Map<String, List<AuditEntry>> written) {
    long lost;
    synchronized (this) {
      written.forEach(
          (action, line) -> requireNonNull(unwritten.get(action)).subList(0, line.size()).clear());
      lost = dropped;
      dropped = 0;
    }
    if (lost > 0) {
      LOG.warn("{} entries are missing from {}, which could not be written in time", lost, file);
    }
  }
}
