package dev.edgewise.node.drivers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.edgewise.api.JobHandler;
import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.port.Driver.Returned;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HandlersTest {
  @TempDir Path plugins;
  @TempDir Path scratch;

  @Test
  void anAbsentDirectoryLeavesTheBuiltInHandlers() {
    assertThat(Handlers.load(plugins.resolve("absent"), 1).names())
        .containsExactly("edgewise.echo", "edgewise.timed-work");
  }

  @Test
  void aPlugInJarIsFoundAndRunsWithItsOwnClassLoader() throws IOException {
    writeJar("greeter.jar", "greet", "Greeter");

    Handlers handlers = Handlers.load(plugins, 1);

    assertThat(handlers.names()).contains("greet");
    try (DriverRig rig = new DriverRig(scratch, handlers, Duration.ZERO)) {
      assertThat(rig.start(JobSpec.handler("greet")).ending())
          .isEqualTo(new Returned(new TextNode("plug-ins")));
    }
  }

  @Test
  void aNameTakenTwiceIsRefused() throws IOException {
    writeJar("copycat.jar", "edgewise.echo", "Greeter");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Handlers.load(plugins, 1))
        .withMessageContainingAll("'edgewise.echo'", "copycat.jar");
  }

  @Test
  void aDamagedJarIsNamed() throws IOException {
    Files.writeString(plugins.resolve("half.jar"), "PK");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Handlers.load(plugins, 1))
        .withMessageContaining("half.jar");
  }

  @Test
  void aListedClassThatIsMissingIsNamed() throws IOException {
    writeJar("typo.jar", "greet", "Greter");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Handlers.load(plugins, 1))
        .withMessageContainingAll(plugins.toString(), "Greter");
  }

  private void writeJar(String file, String handlerName, String listedClass) throws IOException {
    Path source =
        Files.writeString(
            scratch.resolve("Greeter.java"),
            """
            public class Greeter implements dev.edgewise.api.JobHandler {
              public String name() { return "%s"; }
              public Object run(dev.edgewise.api.JobContext job) {
                return Thread.currentThread().getContextClassLoader().getName();
              }
            }
            """
                .formatted(handlerName));
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", source.toString()))
        .isZero();
    try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(plugins.resolve(file)))) {
      jar.putNextEntry(new JarEntry("Greeter.class"));
      Files.copy(scratch.resolve("Greeter.class"), jar);
      jar.putNextEntry(new JarEntry("META-INF/services/" + JobHandler.class.getName()));
      jar.write(listedClass.getBytes(UTF_8));
    }
  }
}
