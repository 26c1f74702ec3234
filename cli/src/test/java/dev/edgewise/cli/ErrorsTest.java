package dev.edgewise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.cli.options.UsageException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine.Command;

class ErrorsTest {
  private final StringWriter err = new StringWriter();

  @Command
  record Throwing(Exception exception) implements Callable<Integer> {
    @Override
    public Integer call() throws Exception {
      throw exception;
    }
  }

  @Test
  void mistakeIsOneHarmlessLineAndExitCodeTwo() {
    assertThat(execute(new UsageException("no job\n\033[2J"), "throw")).isEqualTo(2);
    assertThat(err.toString().lines()).containsExactly("edgewise: no job [2J");
  }

  @Test
  void failureIsOneLineAndExitCodeOne() {
    assertThat(execute(new IOException("the disk is full"), "throw")).isEqualTo(1);
    assertThat(err.toString().lines()).containsExactly("edgewise: the disk is full");
  }

  @Test
  void unknownOptionPointsToTheHelp() {
    assertThat(execute(new IOException(), "throw", "--fast")).isEqualTo(2);
    assertThat(err.toString().lines())
        .containsExactly(
            "edgewise: Unknown option: '--fast'; the nearest is '--help' (see 'edgewise throw --help')");
  }

  @ParameterizedTest
  @CsvSource({
    "job, job, jobs",
    "rnu echo, rnu, run",
    "replay gang x, gang, gangs",
    "help, help, --help"
  })
  void mistypedCommandNamesTheNearest(String line, String typed, String nearest) {
    assertThat(execute(new IOException(), line.split(" "))).isEqualTo(2);
    assertThat(err.toString())
        .startsWith("edgewise: no command '%s'; the nearest is '%s'".formatted(typed, nearest));
  }

  @ParameterizedTest
  @CsvSource({
    "run --wieght 5 -- true, --wieght, --weight",
    "submit --timout=5s true, --timout, --timeout",
    "status --jsno, --jsno, --json",
    "jobs -json, -json, --json",
    "node --slot 2, --slot, --slots",
    "invite --sight north, --sight, --site",
    "token create --rol read, --rol, --role",
    "replay jobs a.swf --polcy ondisc, --polcy, --policy",
    "advise trials --teir a -- true, --teir, --tier",
    "--verison, --verison, --version"
  })
  void mistypedFlagNamesTheNearest(String line, String typed, String nearest) {
    assertThat(execute(new IOException(), line.split(" "))).isEqualTo(2);
    assertThat(err.toString()).contains("'%s'; the nearest is '%s'".formatted(typed, nearest));
  }

  @ParameterizedTest
  @CsvSource({
    "schedule, add, --id, nightly --cron @daily --id x true, takes no id",
    "advise, trials, --array, --tier t --array 0-3 true, cannot be an array"
  })
  void aRefusedFlagIsLeftOutOfTheHelpAndGivenItsReason(
      String group,
      String verb,
      String flag,
      String arguments,
      String reason,
      @TempDir Path directory)
      throws IOException {
    String help =
        Main.commandLine().getSubcommands().get(group).getSubcommands().get(verb).getUsageMessage();
    assertThat(help).contains("--weight=").doesNotContain(flag + "=");

    Path token = directory.resolve("token");
    Files.writeString(token, "a-token-that-is-never-sent");
    String line = "%s %s --token-file %s %s".formatted(group, verb, token, arguments);
    assertThat(execute(new IOException(), line.split(" "))).isEqualTo(2);
    assertThat(err.toString()).contains(reason);
  }

  @ParameterizedTest
  @CsvSource({"run --require gpu=a --require gpu=b true", "doctor --label gpu=a --label gpu=b"})
  void aLabelWithTwoValuesIsRefused(String line) {
    assertThat(execute(new IOException(), line.split(" "))).isEqualTo(2);
    assertThat(err.toString()).contains("gives gpu two values");
  }

  private int execute(Exception exception, String... args) {
    return Main.commandLine()
        .addSubcommand("throw", new Throwing(exception))
        .setErr(new PrintWriter(err))
        .execute(args);
  }
}
