package dev.edgewise.cli.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The released verbs and flags, in this build. */
class CommandsIT extends AgainstRelease {
  @Test
  void everyVerbAndFlagTakesWhatItTook() throws Exception {
    Files.writeString(scratch.resolve("trace"), "x\n");
    JsonNode released = describe(rig.released);

    assertThat(Json.texts(released.path("edgewise replay jobs --policy").path("choices")))
        .contains("ondisc");
    assertThat(CommandComparison.breaks(released, describe(rig.current))).isEmpty();
  }

  private JsonNode describe(Build build) throws Exception {
    Class<?> program = CommandDescription.class;
    Path tests = Path.of(program.getProtectionDomain().getCodeSource().getLocation().toURI());
    return Json.parse(rig.java(build.classPath() + File.pathSeparator + tests, program.getName()));
  }
}
