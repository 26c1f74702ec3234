package dev.edgewise.cli.reference;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.cli.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Holds the generated pages of the manual to the code. */
class ReferenceTest {
  @Test
  void theVerbsAreAsTheirHelpSays() throws IOException {
    check("verbs.md", VerbReference.of(Main.commandLine()));
  }

  @Test
  void onlyTheVerbsThatThePageNamesLackJson() {
    assertThat(leavesOf(Main.commandLine()))
        .filteredOn(verb -> verb.findOption("--json") == null && !verb.usageMessage().hidden())
        .extracting(CommandSpec::name)
        .containsExactlyInAnyOrder("logs", "watch", "completion");
  }

  private static Stream<CommandSpec> leavesOf(CommandLine command) {
    return command.getSubcommands().isEmpty()
        ? Stream.of(command.getCommandSpec())
        : command.getSubcommands().values().stream().flatMap(ReferenceTest::leavesOf);
  }

  @Test
  void everySettingIsDescribed() throws IOException {
    SettingReference settings = new SettingReference();

    assertThat(settings.mismatches()).isEmpty();
    check("settings.md", settings.page());
  }

  private static void check(String name, String generated) throws IOException {
    Path fresh = Files.writeString(Path.of("target", name), generated);

    assertThat(Path.of("../docs/reference", name))
        .as("it is out of date; copy cli/%s over it", fresh)
        .usingCharset(UTF_8)
        .hasContent(generated);
  }
}
