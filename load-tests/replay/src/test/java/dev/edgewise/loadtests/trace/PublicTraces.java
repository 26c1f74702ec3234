package dev.edgewise.loadtests.trace;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;

/** The public traces, which are not part of the repository. */
public final class PublicTraces {
  private PublicTraces() {}

  /** Skips the calling test if the trace is absent, or fails it when {@code CI} is set. */
  public static Path find(String name) {
    Path trace = Path.of(System.getProperty("edgewise.traces", ""), name);
    String absent = trace + " is absent; point -Dedgewise.traces at the trace directory";
    if (System.getenv("CI") != null) {
      assertThat(trace).as(absent).exists();
    }
    Assumptions.assumeTrue(Files.exists(trace), absent);
    return trace;
  }
}
