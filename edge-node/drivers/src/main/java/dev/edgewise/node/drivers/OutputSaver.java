package dev.edgewise.node.drivers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.FileModes;
import dev.edgewise.api.internal.format.FileNames;
import dev.edgewise.api.internal.format.FilePattern;
import dev.edgewise.api.internal.format.FileSearch;
import dev.edgewise.api.internal.format.FileSearch.Found;
import dev.edgewise.node.core.port.Driver;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the files that one attempt's outputs stand for, and stores them. It blocks. */
final class OutputSaver {
  private static final long FULL_POLL_MS = 200;

  /** Where outputs go, how much of them fits there, and how long they wait for room in all. */
  record Destination(Workspaces.OutputStore store, long limitBytes, Duration waitForRoom) {}

  private final LocalTask attempt;
  private final JobSpec job;
  private final JobTree tree;
  private final Account account;
  private final Destination destination;

  /** By name, so that a file is kept once however many outputs stand for it. */
  private final Map<String, Found> files = new LinkedHashMap<>();

  private @Nullable String firstComplaint;
  private long waitedMs;

  OutputSaver(LocalTask attempt, JobTree tree, Account account, Destination destination) {
    this.attempt = attempt;
    this.job = attempt.context.spec();
    this.tree = tree;
    this.account = account;
    this.destination = destination;
  }

  /** Keeps what it can. Anything else fails an attempt that had succeeded. */
  Driver.Ending keepAll(Driver.Ending ending) throws InterruptedException {
    for (String output : job.outputs()) {
      checkWanted();
      find(output);
    }
    List<JobOutput> kept = new ArrayList<>();
    for (Found file : files.values()) {
      checkWanted();
      try {
        kept.add(keepOnceThereIsRoom(file));
      } catch (IOException | EdgewiseException e) {
        cannotKeep(file.name(), FileSearch.inWords(e));
      }
    }
    boolean succeeded = ending instanceof Driver.Returned || ending.equals(new Driver.Exited(0));
    Driver.Ending verdict =
        succeeded && firstComplaint != null ? LocalTask.failed(firstComplaint) : ending;
    return kept.isEmpty() ? verdict : new Driver.Produced(verdict, kept);
  }

  private void checkWanted() throws InterruptedException {
    if (attempt.desired() == LocalTask.DesiredState.STOP) {
      attempt.checkpoint();
    }
  }

  private void find(String output) {
    FileSearch.Result result = FileSearch.find(tree, output);
    if (!result.exists()) {
      complain(output, FilePattern.hasWildcards(output) ? "matches no file" : "was not made");
    }
    result.problems().forEach(problem -> cannotKeep(problem.name(), problem.why()));
    List<Found> added =
        result.files().stream().filter(file -> !files.containsKey(file.name())).toList();
    added.forEach(file -> files.put(file.name(), file));
    // Before anything is copied, so that the job need not wait to be told.
    limitPassed()
        .ifPresent(
            limit -> {
              added.forEach(file -> files.remove(file.name()));
              cannotKeep(output, "with it the job's outputs " + limit);
            });
  }

  private Optional<String> limitPassed() {
    if (files.size() > FileNames.MAX_FILES) {
      return Optional.of("are more than " + FileNames.MAX_FILES + " files; pack them with tar");
    }
    if (files.keySet().stream().mapToLong(name -> name.getBytes(UTF_8).length).sum()
        > FileNames.MAX_BYTES_TOGETHER) {
      return Optional.of(
          "have more than " + new ByteSize(FileNames.MAX_BYTES_TOGETHER) + " of names");
    }
    // As doubles, since the lengths of sparse files can add up past any long.
    return files.values().stream().mapToDouble(Found::size).sum() > destination.limitBytes()
        ? Optional.of(
            "are larger than the %s that the node stores (limits.objects)"
                .formatted(new ByteSize(destination.limitBytes())))
        : Optional.empty();
  }

  private JobOutput keepOnceThereIsRoom(Found file) throws IOException, InterruptedException {
    while (true) {
      try {
        return tree.whilePinned(file.file(), pinned -> keep(file, pinned));
      } catch (EdgewiseException refusal) {
        if (!refusal.isRetryable() || waitedMs > destination.waitForRoom().toMillis()) {
          throw refusal;
        }
        if (waitedMs == 0) {
          attempt.log.note(
              "the output '%s' waits: %s".formatted(file.name(), refusal.getMessage()));
          removeInputs();
        }
      }
      Thread.sleep(FULL_POLL_MS);
      waitedMs += FULL_POLL_MS;
      attempt.checkpoint();
    }
  }

  private JobOutput keep(Found file, Path pinned) throws IOException {
    if (!Files.isRegularFile(pinned)) {
      throw new IOException(FileSearch.NOT_PLAIN);
    }
    try (InputStream content = account.read(file.file(), pinned)) {
      String tenant = attempt.context.assignment().tenant();
      JobOutput kept = destination.store().keep(tenant, file.name(), Files.size(pinned), content);
      return new JobOutput(file.name(), kept.sha256(), kept.size(), FileModes.of(pinned));
    }
  }

  /** Frees the room of the inputs that no output is or leads to. Links are left alone. */
  private void removeInputs() {
    Set<Path> outputs = files.values().stream().map(Found::file).collect(Collectors.toSet());
    for (JobInput input : job.inputs()) {
      try {
        Path file = tree.root().resolve(input.name());
        if (Files.isRegularFile(file)
            && file.toRealPath().equals(file)
            && !outputs.contains(file)) {
          account.removeFile(file);
        }
      } catch (IOException inAReadOnlyDirectory) {
        // It goes with the whole directory.
      }
    }
  }

  private void cannotKeep(String name, String why) {
    complain(name, "cannot be kept: " + why);
  }

  private void complain(String name, String what) {
    String complaint = "the output '%s' %s".formatted(name, what);
    attempt.log.note(complaint);
    firstComplaint = firstComplaint == null ? complaint : firstComplaint;
  }
}
