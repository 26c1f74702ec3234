package dev.edgewise.cli.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class ProgressBarTest {
  @Test
  void aNoteStandsOnItsOwnLineBetweenTwoBars() {
    StringWriter printed = new StringWriter();
    Terminal terminal = new Terminal(new PrintWriter(new StringWriter()), new PrintWriter(printed));

    try (ProgressBar bar = terminal.progress(true)) {
      bar.show(0, 2);
      terminal.note("it waits");
      terminal.note("it still waits");
      bar.show(2, 2);
    }

    assertThat(printed.toString().split("\n", -1))
        .containsExactly(
            "\r[" + "-".repeat(30) + "] 0 of 2 jobs have ended",
            "edgewise: it waits",
            "edgewise: it still waits",
            "\r[" + "#".repeat(30) + "] 2 of 2 jobs have ended",
            "");
  }
}
