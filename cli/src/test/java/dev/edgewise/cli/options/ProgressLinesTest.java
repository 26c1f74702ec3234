package dev.edgewise.cli.options;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ProgressLinesTest {
  private long nanos;

  @Test
  void printsOnlyEveryFewSeconds() {
    StringWriter err = new StringWriter();
    ProgressLines progress = new ProgressLines(new PrintWriter(err), () -> nanos);
    for (int second = 0; second < 8; second++) {
      nanos = Duration.ofSeconds(second).toNanos();
      progress.report("running", second, second < 5 ? 0 : 10);
    }
    assertThat(err.toString().lines()).containsExactly("running: 3", "running: 60%");
  }
}
