package dev.edgewise.node.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A real file system of 16 MiB, in memory, that a test can fill. */
public final class SmallDisk implements AutoCloseable {
  public final Path root;
  private final Path ballast;

  /** Skips the test where it may not mount one. */
  public SmallDisk(Path root) throws IOException {
    this.root = Files.createDirectory(root);
    ballast = root.resolve("ballast");
    assumeTrue(
        succeeds(
            "mount",
            "-t",
            "tmpfs",
            "-o",
            "size=16m,nr_inodes=200,mode=700",
            "edgewise-test",
            root.toString()),
        "a full disk is tested on a tmpfs, and mounting one needs root");
  }

  public void fillUntilFree(long bytes) throws IOException {
    Files.write(
        Files.createDirectories(ballast).resolve("most"),
        new byte[(int) (root.toFile().getUsableSpace() - bytes)]);
  }

  /** Takes every block, and every inode too, since on most disks a new directory needs a block. */
  void fill() throws IOException {
    // More than there is room for, since the node may write meanwhile.
    Path most = Files.createDirectories(ballast).resolve("most");
    assertThatThrownBy(() -> Files.write(most, new byte[(int) root.toFile().getTotalSpace() + 1]))
        .isInstanceOf(IOException.class);
    assertThatThrownBy(
            () -> {
              for (int file = 0; file < 200; file++) {
                Files.createFile(ballast.resolve("empty-" + file));
              }
            })
        .isInstanceOf(IOException.class);
  }

  public void free() throws IOException {
    for (File file : ballast.toFile().listFiles()) {
      Files.delete(file.toPath());
    }
  }

  private static boolean succeeds(String... command) throws IOException {
    return new ProcessBuilder(command).start().onExit().join().exitValue() == 0;
  }

  @Override
  public void close() throws IOException {
    assertThat(succeeds("umount", "--lazy", root.toString())).isTrue();
  }
}
