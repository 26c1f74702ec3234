package dev.edgewise.cli.verbs;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.api.internal.format.FileModes;
import dev.edgewise.api.internal.format.FileNames;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.UUID;

/** Saves a job's outputs, each whole or not at all. */
final class Outputs {
  private Outputs() {}

  static Path save(NodeApi api, Job job, JobOutput output, Path directory) {
    Path file = directory.resolve(FileNames.inJobDirectory("output", output.name()));
    Path partial = file.resolveSibling(".edgewise-" + UUID.randomUUID() + ".part");
    MessageDigest digest = Digests.start();
    try (InputStream content =
        new DigestInputStream(api.output(NodeApi.JobRef.of(job), output.name()), digest)) {
      Path parent = requireNonNull(file.toAbsolutePath().getParent());
      if (!Files.isDirectory(parent)) {
        Files.createDirectories(parent);
      }
      try (OutputStream sink =
          Files.newOutputStream(FileModes.createPartial(partial, output.mode()))) {
        content.transferTo(sink);
      }
      if (!Digests.finish(digest).equals(output.sha256())) {
        throw new IOException("the download broke off");
      }
      FileModes.apply(partial, output.mode());
      return Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      var unused = partial.toFile().delete();
      throw new EdgewiseException(
          503,
          "could not save %s (%s); 'edgewise download %s' tries again"
              .formatted(file, e instanceof FileSystemException ? e : e.getMessage(), job.id()));
    }
  }
}
