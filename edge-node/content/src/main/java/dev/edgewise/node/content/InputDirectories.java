package dev.edgewise.node.content;

import dev.edgewise.node.model.run.Assignment;
import java.io.IOException;
import java.nio.file.Path;

/** Where an attempt's inputs go before it starts. */
public interface InputDirectories {
  /** Writes inputs into a directory that no job can enter yet. */
  interface Filler {
    void fill(Path directory) throws IOException;
  }

  /** Blocks. */
  void prepare(Assignment assignment, Filler filler) throws IOException;

  /** Does not block. */
  void discard(Assignment assignment);
}
