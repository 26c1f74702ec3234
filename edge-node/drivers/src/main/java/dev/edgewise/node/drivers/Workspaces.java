package dev.edgewise.node.drivers;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobOutput;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.RunId;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Attempts' working directories: filled before they start, and their outputs kept when they end.
 * Blocks.
 */
public final class Workspaces {
  private static final long FULL_POLL_MS = 200;
  private static final long FULL_BELOW_BYTES = 1 << 20;

  /** Writes inputs into a new directory, before any job can enter it. */
  public interface Filler {
    void fill(Path directory) throws IOException;
  }

  /** Stores an output. A retryable {@link EdgewiseException} means that there is no room yet. */
  public interface OutputStore {
    JobOutput keep(String tenant, String name, long size, InputStream content) throws IOException;
  }

  private final Confinement confinement;
  private final Account forCommands;
  private final Account forHandlers;
  private final OutputSaver.Destination outputs;
  private final Map<RunId, Path> prepared = new ConcurrentHashMap<>();

  /** The store holds at most that many bytes. */
  public Workspaces(
      LocalDriver.Settings settings, Confinement confinement, OutputStore store, long limitBytes) {
    this(
        settings,
        confinement,
        new OutputSaver.Destination(store, limitBytes, JobFiles.WAIT_FOR_ROOM));
  }

  Workspaces(
      LocalDriver.Settings settings, Confinement confinement, OutputSaver.Destination outputs) {
    this.forHandlers = new OwnAccount(settings.workDir());
    this.forCommands = confinement.account();
    this.confinement = confinement;
    this.outputs = outputs;
  }

  public void prepare(Assignment assignment, Filler filler) throws IOException {
    Account account = accountOf(assignment);
    Path directory = account.newDirectory(assignment.run());
    try {
      filler.fill(directory);
      account.handOver(directory);
      prepared.put(assignment.run(), directory);
    } catch (IOException | RuntimeException e) {
      account.removeUnused(directory);
      throw e;
    }
  }

  /** Returns the directory that holds a call's input. It does not block. */
  Path preparedFor(Assignment call) {
    return requireNonNull(prepared.get(call.run()));
  }

  /** Does not block: the files go in the background. */
  public void discard(Assignment assignment) {
    Path directory = prepared.remove(assignment.run());
    if (directory != null) {
      ForkJoinPool.commonPool().execute(() -> accountOf(assignment).remove(directory));
    }
  }

  void removeLeftovers() {
    Stream.of(forCommands, forHandlers).distinct().forEach(Account::removeLeftovers);
  }

  Account accountOf(Assignment assignment) {
    return assignment.spec().handler() == null ? forCommands : forHandlers;
  }

  Directory open(LocalTask attempt) {
    return new Directory(attempt);
  }

  /** One attempt's directory. Unless it was prepared, it is made when first asked for. */
  final class Directory implements AutoCloseable {
    private final LocalTask attempt;
    private final Assignment assignment;
    private final Account account;
    private @Nullable Path path; // Guarded by this.
    private Runnable afterRemoval = () -> {}; // Guarded by this.

    private Directory(LocalTask attempt) {
      this.attempt = attempt;
      this.assignment = attempt.context.assignment();
      this.account = accountOf(assignment);
      this.path = prepared.remove(assignment.run());
    }

    synchronized Path path() throws IOException {
      if (path == null) {
        Path made = account.newDirectory(assignment.run());
        account.handOver(made);
        path = made;
      }
      return path;
    }

    // The job may have put a link in the place of its directory, but cannot touch what is above.
    private Path root() throws IOException {
      return requireNonNull(path().getParent()).toRealPath().resolve(path().getFileName());
    }

    synchronized void afterRemoval(Runnable step) {
      afterRemoval = step;
    }

    /** A full disk is not the job's fault, so it waits for room and does not fail. */
    Path awaitPath() throws IOException, InterruptedException {
      File disk = account.workDir().toFile();
      while (true) {
        boolean wasFull = isFull(disk);
        try {
          return path();
        } catch (IOException e) {
          if (!wasFull && !isFull(disk)) {
            throw e;
          }
        }
        pause();
      }
    }

    /** Keeps the outputs that exist. One that does not fails an attempt that had succeeded. */
    Driver.Ending keepOutputs(Driver.Ending ending) throws InterruptedException {
      if (assignment.spec().outputs().isEmpty()) {
        return ending;
      }
      JobTree tree;
      try {
        tree = new JobTree(root(), confinement.movesDirectoryOf(assignment.spec()));
      } catch (IOException e) {
        return LocalTask.failed("the outputs cannot be kept: " + e.getMessage());
      }
      return new OutputSaver(attempt, tree, account, outputs).keepAll(ending);
    }

    private void pause() throws InterruptedException {
      Thread.sleep(FULL_POLL_MS);
      attempt.checkpoint();
    }

    @Override
    public synchronized void close() {
      if (path != null) {
        account.remove(path);
      }
      afterRemoval.run();
    }
  }

  private static boolean isFull(File disk) {
    return disk.isDirectory() && disk.getUsableSpace() < FULL_BELOW_BYTES;
  }
}
