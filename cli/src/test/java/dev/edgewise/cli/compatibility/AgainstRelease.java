package dev.edgewise.cli.compatibility;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * The base of the tests that hold this tree against the release. {@code .ci/compatibility} runs
 * them.
 */
@Timeout(600)
abstract class AgainstRelease {
  @TempDir Path scratch;
  Rig rig;

  @BeforeEach
  void findBuilds() throws IOException, InterruptedException {
    rig = new Rig(scratch);
  }

  @AfterEach
  void killNodes() {
    if (rig != null) {
      rig.close();
    }
  }
}
