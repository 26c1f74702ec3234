package dev.edgewise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** What a replay printed, run inside the test's JVM. */
record ReplayRun(int exitCode, String out, String err) {
  /** An argument that starts with {@code @} names a file in the directory. */
  static ReplayRun of(Path directory, String arguments) {
    return ofCommand(directory, "replay " + arguments);
  }

  static ReplayRun ofCommand(Path directory, String line) {
    String[] words =
        Pattern.compile(" ")
            .splitAsStream(line)
            .map(
                word ->
                    word.startsWith("@") ? directory.resolve(word.substring(1)).toString() : word)
            .toArray(String[]::new);
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exitCode =
        Main.commandLine().setOut(new PrintWriter(out)).setErr(new PrintWriter(err)).execute(words);
    return new ReplayRun(exitCode, out.toString(), err.toString());
  }

  JsonNode json() throws IOException {
    assertThat(exitCode).as(err).isZero();
    return new ObjectMapper().readTree(out);
  }
}
