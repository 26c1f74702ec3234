package dev.edgewise.api.internal.format;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientFilesTest {
  @TempDir Path top;

  @BeforeEach
  void makeFiles() throws IOException {
    for (String name :
        List.of("base/d/b.mp4", "base/d/a.mp4", "base/d/s/.c", "base/x[1]", "base/x1", "far/f")) {
      ClientFiles.makeParent(top.resolve(name));
      Files.createFile(top.resolve(name));
    }
    Files.createDirectory(top.resolve("base/empty"));
    Files.createSymbolicLink(
        Files.createDirectory(top.resolve("base/links")).resolve("out"), top.resolve("far"));
  }

  @ParameterizedTest
  @CsvSource({
    "./d/a.mp4,   ,    d/a.mp4",
    "../far/f,    ,    f",
    "d/,          ,    d/a.mp4 d/b.mp4 d/s/.c",
    "d/s,         in/, in/.c",
    "d/s,         .,   .c",
    "../far,      ,    far/f",
    "d/*.mp4,     ,    d/a.mp4 d/b.mp4",
    "d/*.mp4,     in,  in/a.mp4 in/b.mp4",
    "**/b.*,      ,    d/b.mp4",
    "../far/*,    ,    f",
    "x[1],        ,    x[1]",
    "links/out,   ,    links/out/f"
  })
  void filesAreNamedAndSorted(String place, String name, String expected) {
    List<ClientFiles.Named> found = ClientFiles.find(top.resolve("base"), place, name);

    assertThat(found.stream().map(ClientFiles.Named::name).collect(joining(" ")))
        .isEqualTo(expected);
    assertThat(found).allMatch(each -> Files.isRegularFile(each.file()));
  }

  @ParameterizedTest
  @CsvSource({
    "absent,   no such file",
    "absent/*, no such directory",
    "d/*.png,  no file that matches",
    "empty,    no file in",
    "links,    leads out",
    "l*/*,     leads out"
  })
  void mistakesAreNamed(String place, String complaint) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ClientFiles.find(top.resolve("base"), place, null))
        .withMessageContaining(complaint);
  }
}
