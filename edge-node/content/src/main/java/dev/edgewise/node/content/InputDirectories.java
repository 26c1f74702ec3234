package dev.edgewise.node.content;

import dev.edgewise.node.model.run.Assignment;
import java.io.IOException;
import java.nio.file.Path;

/** Where an attempt's inputs go before it starts. */
public interface InputDirectories {
  /** Writes inputs into a new directory, before any job can enter it. */
  interface Filler {
    void fill(Path directory) throws IOException;
  }

  /**
   * Makes the attempt's directory and has it filled. It blocks, and after a failure leaves none.
   */
  void prepare(Assignment assignment, Filler filler) throws IOException;

  /** Removes a prepared directory, if there is one. It does not block, and is for any thread. */
  void discard(Assignment assignment);
}
