package dev.edgewise.cli.verbs;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.format.ClientFiles;
import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.api.internal.format.FileModes;
import dev.edgewise.api.internal.format.FileNames;
import dev.edgewise.api.internal.format.Streams;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.List;
import java.util.UUID;

/** Saves a job's outputs, each whole or not at all. */
final class Outputs {
  private Outputs() {}

  /** Saves several at a time, and returns their paths in the order given. */
  static List<Path> saveAll(NodeApi api, Job job, List<JobOutput> outputs, Path directory)
      throws InterruptedException {
    Transfers.each(outputs, output -> save(api, job, output, pathOf(output, directory)));
    return outputs.stream().map(output -> pathOf(output, directory)).toList();
  }

  private static Path pathOf(JobOutput output, Path directory) {
    return directory.resolve(FileNames.inJobDirectory("output", output.name()));
  }

  private static void save(NodeApi api, Job job, JobOutput output, Path file)
      throws InterruptedException {
    Path partial = file.resolveSibling(".edgewise-" + UUID.randomUUID() + ".part");
    MessageDigest digest = Digests.start();
    try (InputStream content = new DigestInputStream(api.output(job, output), digest)) {
      ClientFiles.makeParent(file);
      try (OutputStream sink =
          Files.newOutputStream(FileModes.createPartial(partial, output.mode()))) {
        Streams.copy(content, sink);
      }
      if (!Digests.finish(digest).equals(output.sha256())) {
        throw new IOException("the download broke off");
      }
      FileModes.apply(partial, output.mode());
      Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      var unused = partial.toFile().delete();
      throw new EdgewiseException(
          503,
          "could not save %s (%s); 'edgewise download %s' tries again"
              .formatted(file, e instanceof FileSystemException ? e : e.getMessage(), job.id()));
    }
  }
}
