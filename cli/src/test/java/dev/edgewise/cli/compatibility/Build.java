package dev.edgewise.cli.compatibility;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An unpacked Edgewise: the release, or this tree's. */
record Build(Path home) {
  Path launcher() {
    return home.resolve("bin/edgewise");
  }

  String classPath() throws IOException {
    return jars().stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
  }

  /** Returns the text of a resource, from whichever of Edgewise's own jars has it. */
  String resource(String name) throws IOException {
    for (Path jar : jars()) {
      if (jar.getFileName().toString().startsWith("edgewise-")) {
        try (FileSystem entries = FileSystems.newFileSystem(jar)) {
          if (Files.exists(entries.getPath(name))) {
            return Files.readString(entries.getPath(name));
          }
        }
      }
    }
    throw new AssertionError("no jar of " + home + " has " + name);
  }

  private List<Path> jars() throws IOException {
    try (Stream<Path> jars = Files.list(home.resolve("lib"))) {
      return jars.sorted().toList();
    }
  }
}
