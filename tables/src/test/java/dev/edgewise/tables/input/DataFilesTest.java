package dev.edgewise.tables.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataFilesTest {
  @TempDir Path directory;

  @Test
  void directoryStandsForItsVisibleFilesInNameOrder() throws IOException {
    Path second = Files.createFile(directory.resolve("b.swf"));
    Path first = Files.createFile(directory.resolve("a.swf"));
    Files.createFile(directory.resolve(".DS_Store"));

    assertThat(DataFiles.expand(List.of(directory))).containsExactly(first, second);
  }

  @Test
  void subdirectoryIsNeverLeftOutSilently() throws IOException {
    Files.createFile(directory.resolve("a.swf"));
    Files.createDirectory(directory.resolve("more"));

    assertThatThrownBy(() -> DataFiles.expand(List.of(directory)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("holds the directory more");
  }
}
