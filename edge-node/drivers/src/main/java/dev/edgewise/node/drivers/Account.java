package dev.edgewise.node.drivers;

import dev.edgewise.node.model.run.RunId;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;

/** The user that commands run as, and the working directories that go with it. All calls block. */
sealed interface Account permits OwnAccount, OtherAccount {
  /** Returns where the working directories are made. */
  Path workDir();

  /** Makes an empty directory, which the user cannot enter until {@link #handOver}. */
  Path newDirectory(RunId run) throws IOException;

  /** Gives a new directory and all in it to the user. */
  default void handOver(Path directory) throws IOException {}

  /**
   * Opens a file with the user's rights, and no more.
   *
   * @param pinned a path to the same file that no job can redirect, or else {@code file} itself
   */
  InputStream read(Path file, Path pinned) throws IOException;

  /** Returns the variables of the node's own environment as that user would have them. */
  Map<String, String> nodeEnvironment();

  /** Returns the user and the group, as {@code UID:GID}. */
  String ids() throws IOException;

  /**
   * Wraps a launch so that the user runs it. Its environment must be {@linkplain
   * Launch#withPackedEnvironment packed}, or the job's variables would act on programs that still
   * run as root.
   */
  Launch asUser(Launch launch);

  void remove(Path directory);

  /** Removes a directory that has never been handed over. */
  default void removeUnused(Path directory) {
    remove(directory);
  }

  /** Removes a file with the user's rights, and no more. */
  void removeFile(Path file) throws IOException;

  /** Removes the directories that an earlier start of this node left. */
  void removeLeftovers();
}
