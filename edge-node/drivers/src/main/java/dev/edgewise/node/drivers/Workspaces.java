package dev.edgewise.node.drivers;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.internal.format.FileModes;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.RunId;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Attempts' working directories: filled before they start, and their outputs kept when they end.
 * Blocks.
 */
public final class Workspaces {
  private static final String LEADS_OUT = "it is a link that leads out of the job's directory";
  private static final int MAX_LINKS = 40;
  private static final long FULL_POLL_MS = 200;
  private static final long FULL_BELOW_BYTES = 1 << 20;

  /** Writes inputs into a directory that no job can enter yet. */
  public interface Filler {
    void fill(Path directory) throws IOException;
  }

  /** Stores an output. A retryable {@link EdgewiseException} means that there is no room yet. */
  public interface Keeper {
    JobOutput keep(String tenant, String name, long size, InputStream content) throws IOException;
  }

  private final Account forCommands;
  private final Account forHandlers;
  private final Keeper keeper;
  private final Duration waitForRoom;
  private final Map<RunId, Path> prepared = new ConcurrentHashMap<>();

  public Workspaces(LocalDriver.Settings settings, Confinement confinement, Keeper keeper) {
    this(settings, confinement, keeper, JobFiles.WAIT_FOR_ROOM);
  }

  Workspaces(
      LocalDriver.Settings settings, Confinement confinement, Keeper keeper, Duration waitForRoom) {
    this.waitForRoom = waitForRoom;

    this.forHandlers = new OwnAccount(settings.workDir());
    this.forCommands = confinement.account();
    this.keeper = keeper;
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

    /** Follows an output's links as the job would, which may know its directory by another name. */
    private Path realPathOf(String output) throws IOException {
      Path file = path().resolve(output);
      boolean moved = attempt.context.confinement().movesDirectoryOf(assignment.spec());
      for (int links = 0; moved && links < MAX_LINKS && Files.isSymbolicLink(file); links++) {
        Path target = Files.readSymbolicLink(file);
        if (target.isAbsolute() && !target.startsWith(Sandbox.WORK)) {
          throw new IOException(LEADS_OUT);
        }
        file =
            target.isAbsolute()
                ? path().resolve(Path.of(Sandbox.WORK).relativize(target))
                : file.resolveSibling(target);
      }
      return file.toRealPath();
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
      List<JobOutput> kept = new ArrayList<>();
      Driver.Ending verdict = ending;
      for (String name : assignment.spec().outputs()) {
        try {
          kept.add(keep(name));
        } catch (IOException | EdgewiseException e) {
          String complaint =
              "the output '%s' %s"
                  .formatted(
                      name,
                      e instanceof NoSuchFileException
                          ? "was not made"
                          : "cannot be kept: " + e.getMessage());
          attempt.log.note(complaint);
          boolean succeeded =
              verdict instanceof Driver.Returned || verdict.equals(new Driver.Exited(0));
          verdict = succeeded ? LocalTask.failed(complaint) : verdict;
        }
      }
      return kept.isEmpty() ? verdict : new Driver.Produced(verdict, kept);
    }

    private JobOutput keep(String name) throws IOException, InterruptedException {
      Path file = realPathOf(name);
      if (!file.startsWith(root())) {
        throw new IOException(LEADS_OUT);
      }
      if (!Files.isRegularFile(file)) {
        throw new IOException("it is not a plain file; pack a directory with tar");
      }
      for (long waitedMs = 0; ; waitedMs += FULL_POLL_MS) {
        try (InputStream content = account.read(file)) {
          JobOutput kept = keeper.keep(assignment.tenant(), name, Files.size(file), content);
          return new JobOutput(name, kept.sha256(), kept.size(), FileModes.of(file));
        } catch (EdgewiseException refusal) {
          if (!refusal.isRetryable() || waitedMs > waitForRoom.toMillis()) {
            throw refusal;
          }
          if (waitedMs == 0) {
            attempt.log.note("the output '%s' waits: %s".formatted(name, refusal.getMessage()));
            removeInputs();
          }
        }
        pause();
      }
    }

    /** Frees the room of the inputs that no output is or leads to. Links are left alone. */
    private void removeInputs() throws IOException {
      Path root = root();
      Set<Path> outputs = new HashSet<>();
      for (String name : assignment.spec().outputs()) {
        try {
          outputs.add(realPathOf(name));
        } catch (IOException notMade) {
          // It is reported when its turn comes.
        }
      }
      for (JobInput input : assignment.spec().inputs()) {
        Path file = root.resolve(input.name());
        if (Files.isRegularFile(file)
            && file.toRealPath().equals(file)
            && !outputs.contains(file)) {
          try {
            account.removeFile(file);
          } catch (IOException inAReadOnlyDirectory) {
            // It goes with the whole directory.
          }
        }
      }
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
