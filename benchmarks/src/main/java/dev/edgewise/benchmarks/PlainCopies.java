package dev.edgewise.benchmarks;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.edgewise.api.internal.format.Digests;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.SplittableRandom;

/** The copies, hashes and syncs that a job's file needs, one after another on one thread. */
final class PlainCopies {
  private static final int BUFFER_BYTES = 256 << 10;

  private PlainCopies() {}

  /** Returns the new file's digest. */
  static String writeRandom(Path file, long size) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    byte[] buffer = new byte[BUFFER_BYTES];
    try (OutputStream out = Files.newOutputStream(file, CREATE_NEW)) {
      for (long left = size; left > 0; left -= buffer.length) {
        random.nextBytes(buffer);
        out.write(buffer, 0, (int) Math.min(left, buffer.length));
      }
    }
    sync(file);
    return hash(file, OutputStream.nullOutputStream());
  }

  static void run(Path input, Path directory, int furtherObjects)
      throws IOException, InterruptedException {
    String sha256 = hash(input, OutputStream.nullOutputStream());
    Path uploaded = sync(copy(input, directory.resolve("uploaded"), sha256));
    Path staged = copy(uploaded, directory.resolve("staged"), sha256);
    Path made = directory.resolve("made");
    if (new ProcessBuilder("cp", staged.toString(), made.toString()).start().waitFor() != 0) {
      throw new IOException("cp failed");
    }
    Path kept = sync(copy(made, directory.resolve("kept"), sha256));
    for (int object = 0; object < furtherObjects; object++) {
      sync(copy(kept, directory.resolve("further-" + object), sha256));
    }
    copy(kept, directory.resolve("downloaded"), sha256);
  }

  private static Path copy(Path from, Path to, String sha256) throws IOException {
    try (OutputStream out = Files.newOutputStream(to, CREATE_NEW)) {
      if (!hash(from, out).equals(sha256)) {
        throw new IOException(from + " has changed");
      }
    }
    return to;
  }

  private static String hash(Path file, OutputStream copy) throws IOException {
    MessageDigest digest = Digests.start();
    byte[] buffer = new byte[BUFFER_BYTES];
    try (InputStream in = Files.newInputStream(file)) {
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        digest.update(buffer, 0, count);
        copy.write(buffer, 0, count);
      }
    }
    return Digests.finish(digest);
  }

  private static Path sync(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, WRITE)) {
      channel.force(true);
    }
    return file;
  }
}
