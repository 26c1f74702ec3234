package dev.edgewise.cli.compatibility;

import static dev.edgewise.cli.compatibility.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Holds jobs until the test opens it, and keeps their own record of each start. */
final class Gate {
  private final Path directory;

  Gate(Rig rig) throws IOException {
    directory = Files.createTempDirectory(rig.scratch, "gate");
  }

  /** Returns a job's {@code command}. It gives up once the test's files are gone. */
  String command() {
    return """
        [sh, -c, 'echo $EDGEWISE_ATTEMPT >>"$0/$EDGEWISE_JOB_ID";
          until [ -e "$0/.open" ]; do [ -e "$0" ] || exit 1; sleep 0.1; done;
          echo $EDGEWISE_JOB_ID passed | tee out', '%s']"""
        .formatted(directory);
  }

  void open() throws IOException {
    Files.createFile(directory.resolve(".open"));
  }

  /** Returns the attempt's number for each process of the job that has started. */
  List<String> starts(String id) throws IOException {
    Path file = directory.resolve(id);
    return Files.exists(file) ? Files.readAllLines(file) : List.of();
  }

  void awaitStarts(String id, int processes) {
    eventually(() -> assertThat(starts(id)).as("starts of " + id).hasSize(processes));
  }
}
