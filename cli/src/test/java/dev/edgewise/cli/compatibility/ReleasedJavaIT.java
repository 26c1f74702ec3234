package dev.edgewise.cli.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

/** A user's client and handler, compiled against the released jars, with a node of this build. */
class ReleasedJavaIT extends AgainstRelease {
  @Test
  void clientRunsJobsInAHandlerOfItsTime() throws Exception {
    Path classes = compile("Client.java", "Shout.java");
    Node node = rig.node("solo").start(rig.current, "--plugin-dir=" + packHandler(classes));
    Files.writeString(scratch.resolve("in"), "quiet");

    // On the released jars it is an old program, and on the new ones an old program relinked.
    for (Build build : List.of(rig.released, rig.current)) {
      String id = build.equals(rig.released) ? "old" : "relinked";

      String printed =
          rig.java(build.classPath() + File.pathSeparator + classes, "Client", node.url(), id);

      assertThat(printed.lines())
          .containsSubsequence(
              "run: SUCCEEDED \"" + id + " 1 solo\"",
              "submit: QUEUED",
              "get: QUEUED",
              "cancel: CANCELLED",
              "awaitFinal: CANCELLED",
              "unknown: 404");
      assertThat(scratch.resolve(id)).hasContent("QUIET!");
      assertThat(node.api.text("/v1/jobs/" + id + "/logs")).isEqualTo("shouted\n");
    }
  }

  private Path compile(String... sources) throws IOException {
    Path classes = Files.createDirectory(scratch.resolve("classes"));
    List<String> arguments =
        new ArrayList<>(
            List.of("-proc:none", "-cp", rig.released.classPath(), "-d", classes.toString()));
    for (String source : sources) {
      arguments.add(Files.writeString(scratch.resolve(source), Rig.resource(source)).toString());
    }
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, arguments.toArray(String[]::new)))
        .isZero();
    return classes;
  }

  /** Returns a plug-in directory with the handler's jar. */
  private Path packHandler(Path classes) throws IOException {
    Path plugins = Files.createDirectory(scratch.resolve("plugins"));
    try (JarOutputStream jar =
        new JarOutputStream(Files.newOutputStream(plugins.resolve("shout.jar")))) {
      jar.putNextEntry(new JarEntry("Shout.class"));
      Files.copy(classes.resolve("Shout.class"), jar);
      jar.putNextEntry(new JarEntry("META-INF/services/dev.edgewise.api.JobHandler"));
      jar.write("Shout\n".getBytes(UTF_8));
    }
    return plugins;
  }
}
