package dev.edgewise.cli.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

class CommandComparisonTest {
  private final JsonNode before = verb("run", stay());

  @Test
  void findsARemovedVerbOrFlag() {
    assertThat(breaks(verb("start", stay()))).contains("tool run: removed");
    assertThat(breaks(verb("run"))).containsExactly("tool run --stay: removed");
  }

  @Test
  void findsAFlagThatTakesLess() {
    for (OptionSpec.Builder narrowed :
        List.of(
            stay().arity("2"),
            stay().splitRegex(""),
            stay().completionCandidates(List.of("site")))) {
      assertThat(breaks(verb("run", narrowed)))
          .singleElement()
          .asString()
          .startsWith("tool run --stay: was");
    }
  }

  @Test
  void findsANewSeparatorOnlyIfItCutsAValueThatWasTaken() {
    JsonNode listed = verb("run", stay().splitRegex(""));
    JsonNode anyText = verb("run", OptionSpec.builder("--tag").type(String[].class));

    assertThat(CommandComparison.breaks(listed, verb("run", stay()))).isEmpty();
    assertThat(CommandComparison.breaks(listed, verb("run", stay().splitRegex("t")))).hasSize(1);
    assertThat(
            CommandComparison.breaks(
                anyText,
                verb("run", OptionSpec.builder("--tag").type(String[].class).splitRegex(","))))
        .hasSize(1);
  }

  @Test
  void findsANewDemand() {
    assertThat(
            breaks(
                verb("run", stay(), OptionSpec.builder("--id").type(String.class).required(true))))
        .containsExactly("tool run --id: now required");
  }

  @Test
  void passesAdditions() {
    OptionSpec.Builder wider = stay().completionCandidates(List.of("site", "edge", "node"));
    assertThat(breaks(verb("run", wider, OptionSpec.builder("--quiet")))).isEmpty();
  }

  private List<String> breaks(JsonNode after) {
    return CommandComparison.breaks(before, after);
  }

  private static OptionSpec.Builder stay() {
    return OptionSpec.builder("--stay")
        .type(String[].class)
        .arity("1")
        .splitRegex(",")
        .completionCandidates(List.of("site", "edge"));
  }

  private static JsonNode verb(String name, OptionSpec.Builder... flags) {
    CommandSpec verb = CommandSpec.create();
    Stream.of(flags).forEach(flag -> verb.addOption(flag.build()));
    return CommandDescription.describe(CommandSpec.create().name("tool").addSubcommand(name, verb));
  }
}
