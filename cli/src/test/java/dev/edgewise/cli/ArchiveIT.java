package dev.edgewise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchiveIT {
  private static Installation edgewise;

  @BeforeAll
  static void install(@TempDir Path scratch) throws Exception {
    edgewise = new Installation(scratch);
  }

  @Test
  void itRunsThroughALinkAndASpaceWithoutWarnings() throws Exception {
    Installation.Result help = edgewise.run("--help").succeeded();

    assertThat(help.out()).contains("submit", "replay");
    assertThat(help.err()).isEmpty();
  }

  @Test
  void noColorWinsOverAVariableThatAsksForColour() throws Exception {
    Map<String, String> forced = Map.of("CLICOLOR_FORCE", "1");
    Map<String, String> refused = Map.of("CLICOLOR_FORCE", "1", "NO_COLOR", "1");

    assertThat(edgewise.start(forced, "--help").finish().out()).contains("\033[");
    assertThat(edgewise.start(refused, "--help").finish().out()).doesNotContain("\033[");
  }

  @Test
  void anUnknownLogLevelIsRefused() throws Exception {
    for (String variable : List.of("EDGEWISE_LOG_LEVEL", "EDGEWISE_LIBRARY_LOG_LEVEL")) {
      Installation.Result result = edgewise.start(Map.of(variable, "quiet"), "--help").finish();

      assertThat(result.exitCode()).isEqualTo(2);
      assertThat(result.err()).contains(variable + " must be off, error, warn");
    }
    edgewise.start(Map.of("EDGEWISE_LOG_LEVEL", "WARN"), "--version").finish().succeeded();
  }

  @Test
  void theDoctorReadsTheInvitationThatTheNodeWould() throws Exception {
    Installation.Result result =
        edgewise.start(Map.of("EDGEWISE_INVITATION", "cut short"), "doctor").finish();

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.out()).contains("not a whole invitation");
  }

  @Test
  void aWrongJavaHomeIsNamed() throws Exception {
    Installation.Result result = edgewise.start(Map.of("JAVA_HOME", "/no/jdk"), "--help").finish();

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.err()).contains("/no/jdk/bin/java", "JAVA_HOME");
  }

  @Test
  void usersJavaOptionsWinEvenOverTheCollector() throws Exception {
    Map<String, String> options = Map.of("EDGEWISE_JAVA_OPTS", "-XX:+UseG1GC -Xlog:gc");

    assertThat(edgewise.start(options, "--help").finish().succeeded().out()).contains("Using G1");
  }

  @Test
  void theNoticesListExactlyTheLibrariesThatShip() throws Exception {
    List<String> shipped =
        Stream.of(edgewise.home.resolve("lib").toFile().list())
            .filter(jar -> !jar.startsWith("edgewise-"))
            .map(jar -> jar.replaceFirst("-\\d.*", ""))
            .toList();
    List<String> listed =
        Files.readAllLines(edgewise.home.resolve("THIRD-PARTY-NOTICES.md")).stream()
            .filter(line -> line.startsWith("|"))
            .map(row -> row.substring(row.lastIndexOf('|', row.length() - 2)))
            .flatMap(jars -> Pattern.compile("`(.+?)`").matcher(jars).results())
            .map(match -> match.group(1))
            .toList();

    assertThat(listed).isNotEmpty().containsExactlyInAnyOrderElementsOf(shipped);
    assertThat(edgewise.home.resolve("LICENSE")).exists();
    assertThat(edgewise.home.resolve("NOTICE")).exists();
  }

  @Test
  void eachLibraryUnderMitOrBsdTermsHasItsCopyrightNotice() throws Exception {
    String notices = Files.readString(edgewise.home.resolve("THIRD-PARTY-NOTICES.md"));
    List<String> libraries =
        Pattern.compile("(?m)^\\| (.+?) \\|[^|]*(MIT(?!-0)|BSD)[^|]*\\|")
            .matcher(notices)
            .results()
            .map(row -> row.group(1))
            .toList();

    assertThat(libraries)
        .contains("OSHI", "ojAlgo")
        .allSatisfy(
            library -> assertThat(notices).containsPattern("(?m)^- " + library + ".*: Copyright "));
    assertThat(notices).contains("Permission is hereby granted", "Redistributions in binary form");
  }

  @Test
  void noJarIsSignedWhichWouldKeepItOutOfTheClassArchive() throws Exception {
    for (File file : edgewise.home.resolve("lib").toFile().listFiles()) {
      try (ZipFile jar = new ZipFile(file)) {
        assertThat(jar.stream().map(ZipEntry::getName))
            .as(file.getName())
            .noneMatch(name -> name.endsWith(".SF"));
      }
    }
  }

  @Test
  void theUnitOutlivesAJobThatRunsOutOfMemory() throws Exception {
    assertThat(Files.readAllLines(edgewise.home.resolve("share/edgewise.service")))
        .contains("OOMPolicy=continue");
  }

  @Test
  void theReadmesWaitEndsWhenTheNodeFails() throws Exception {
    String wait =
        Files.readAllLines(edgewise.home.resolve("README.md")).stream()
            .filter(line -> line.startsWith("until "))
            .findFirst()
            .orElseThrow();

    Installation.Result result =
        edgewise.script("false &\n" + wait.replace("./edgewise", "false") + "\necho over");

    assertThat(result.out()).isEqualTo("over\n");
  }
}
