package dev.edgewise.node.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Shows that the simulation can fail: each case compiles the core with one safeguard cut out. */
@Tag("slow")
class MutantTest {
  private static final int SEEDS = 3_000;

  static Stream<Arguments> safeguards() {
    return Stream.of(
        Arguments.of(
            "fencing",
            "home/OpenJob",
            "out.run().equals(run)",
            "true",
            "the outcome of a replaced attempt was accepted"),
        Arguments.of(
            "the start record",
            "worker/Worker",
            "runs.forEach(",
            "List.<JournalRecord.PutRun>of().forEach(",
            "an attempt started twice"),
        Arguments.of(
            "the check of a worker's disk",
            "home/DispatchIndex",
            "!store.equals(dispatch.out().store())",
            "false",
            "an attempt started twice"),
        Arguments.of(
            "the check that a withdrawn job has not started",
            "worker/Worker",
            "attempt.phase() == Attempt.Phase.WAITING && !run.ofGangWorker()",
            "!run.ofGangWorker()",
            "an attempt started twice"),
        Arguments.of(
            "the heir's word",
            "drain/Handover",
            "this::nextRound));\n  }\n\n  /** Their",
            "lost -> markMoved(jobs, to, moved)));\n  }\n\n  /** Their",
            "not on its home's disk"),
        Arguments.of(
            "the notes of an array's tasks",
            "home/TaskArrays",
            "results.getOrDefault(array.key(), List.of())",
            "List.of()",
            "work is left"),
        Arguments.of(
            "the wait for all that a job needs",
            "home/Dependencies",
            "state.failure == null && state.unmet > 0",
            "state.failure == null && state.unmet > 0 && !job.decided().spec().inputs().isEmpty()",
            "came before"),
        Arguments.of(
            "the owner epoch",
            "MessageRouter",
            "!owners.isOwner(from, message.run())",
            "false",
            "an attempt started twice"),
        Arguments.of(
            "the wait for the standby",
            "copies/SharedWrites",
            "unfinished.element().copied && unfinished.element().written",
            "unfinished.element().written",
            "an attempt started twice"),
        Arguments.of(
            "the record of a cloud task",
            "cloud/CloudTasks",
            "notes.under(CloudTask.TOPIC)",
            "List.<CloudTask.Saved>of()",
            "an attempt started twice"));
  }

  @ParameterizedTest(name = "without {0}")
  @MethodSource("safeguards")
  void simulationFindsTheFault(
      String safeguard,
      String file,
      String code,
      String replacement,
      String finding,
      @TempDir Path mutant)
      throws Exception {
    Path original = Path.of("src/main/java/dev/edgewise/node/core", file + ".java");
    assertThat(original).content().containsOnlyOnce(code);
    Path source =
        Files.writeString(
            mutant.resolve(original.getFileName()),
            Files.readString(original).replace(code, replacement));
    String classPath = System.getProperty("java.class.path");
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(
                    null,
                    null,
                    null,
                    "-proc:none",
                    "-cp",
                    classPath,
                    "-d",
                    mutant.toString(),
                    source.toString()))
        .isZero();

    List<URL> path = new ArrayList<>(List.of(mutant.toUri().toURL()));
    for (String entry : classPath.split(File.pathSeparator, -1)) {
      path.add(Path.of(entry).toUri().toURL());
    }
    try (URLClassLoader loader =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Method storm = loader.loadClass(Storm.class.getName()).getMethod("run", long.class);

      Optional<String> found =
          LongStream.range(0, SEEDS)
              .mapToObj(seed -> failure(storm, seed))
              .filter(failure -> failure.contains(finding))
              .findFirst();

      assertThat(found)
          .hasValueSatisfying(failure -> assertThat(failure).matches("(?s)seed \\d+: .*"));
      System.out.printf("Without %s: %.80s%n", safeguard, found.orElseThrow());
    }
  }

  private static String failure(Method storm, long seed) {
    try {
      storm.invoke(null, seed);
      return "";
    } catch (InvocationTargetException e) {
      return e.getCause().getMessage();
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
